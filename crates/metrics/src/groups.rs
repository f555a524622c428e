use alloc::vec::Vec;

use rotifer_hash::{Index, Space};

use crate::Error;

/// Points divided into groups that chains of short links hold together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups {
    labels: Vec<u32>,
    sizes: Vec<usize>,
}

impl Groups {
    /// Links every two points that are closer than `distance` and that `may_link` accepts, given
    /// their places in the input. A point with no link is a group of one.
    ///
    /// # Errors
    ///
    /// If the distance is not positive, or a coordinate is not finite.
    pub fn find<const D: usize>(
        space: Space<D>,
        positions: [&[f32]; D],
        distance: f32,
        may_link: impl Fn(usize, usize) -> bool,
    ) -> Result<Self, Error> {
        let mut index = Index::new(space, distance)?;
        index.build_from_columns(positions)?;

        // Union-find in which a parent always comes before its child.
        let mut parents: Vec<u32> = (0..index.len() as u32).collect();
        index.for_each_pair(|a, b, _| {
            if may_link(a, b) & (parents[a] != parents[b]) {
                let (a, b) = (root(&mut parents, a), root(&mut parents, b));
                parents[a.max(b)] = a.min(b) as u32;
            }
        });
        drop(index);

        let (mut labels, mut sizes) = (parents, Vec::new());
        for point in 0..labels.len() {
            let parent = labels[point] as usize;
            labels[point] = if parent == point { sizes.len() as u32 } else { labels[parent] };
            if parent == point {
                sizes.push(0);
            }
            sizes[labels[point] as usize] += 1;
        }
        Ok(Self { labels, sizes })
    }

    /// Each point's group. Groups are numbered in the order of their first points.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// Each group's number of points.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }
}

fn root(parents: &mut [u32], mut point: usize) -> usize {
    while parents[point] as usize != point {
        parents[point] = parents[parents[point] as usize];
        point = parents[point] as usize;
    }
    point
}

/// The sizes of the clusters, largest first. A cluster is a group of at least `least_size`
/// particles of one species, linked by distances under `link_distance`.
///
/// # Errors
///
/// As [`Groups::find`], and if there is not one species for each position.
pub fn cluster_sizes<const D: usize>(
    space: Space<D>,
    positions: [&[f32]; D],
    species: &[u8],
    link_distance: f32,
    least_size: usize,
) -> Result<Vec<usize>, Error> {
    if species.len() != positions[0].len() {
        return Err(Error::Lengths);
    }
    let groups = Groups::find(space, positions, link_distance, |a, b| species[a] == species[b])?;
    let mut sizes = groups.sizes;
    sizes.retain(|&size| size >= least_size);
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    Ok(sizes)
}
