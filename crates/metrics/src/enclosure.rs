use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use rotifer_hash::Index;
use rotifer_math::Number;

use crate::bodies::share;
use crate::{Body, Error, Points};

/// In 3D. In 2D the first 8 are used.
const MOST_SECTORS: usize = 14;

impl<const D: usize> Points<'_, D> {
    /// How much of the matter is in a nucleus with a membrane round it, or in that membrane: from 0
    /// to 1.
    ///
    /// Both are clusters as in [`cluster_sizes`](crate::cluster_sizes). From the nucleus's centre,
    /// the membrane covers a direction if it has a point there, at most `reach` outside the nucleus,
    /// and none among the nucleus's own. The pair counts in full if all directions are covered, and
    /// not at all if half are. So plain, mixed and two-faced blobs and hollow rings give 0. A cluster
    /// that extends further than twice `reach` is no nucleus.
    ///
    /// # Errors
    ///
    /// As [`bodies`](Self::bodies).
    pub fn enclosure(&self, link: f32, least_size: usize, reach: f32) -> Result<f64, Error> {
        let clusters = self.linked(link, least_size, |a, b| self.kinds[a] == self.kinds[b])?;
        let mut cluster_of = vec![None; self.kinds.len()];
        for (index, cluster) in clusters.iter().enumerate() {
            cluster.members.iter().for_each(|&point| cluster_of[point] = Some(index));
        }
        let nuclei = || clusters.iter().enumerate().filter(|(_, one)| one.extent <= 2.0 * reach);
        let widest = nuclei().map(|(_, nucleus)| nucleus.extent).fold(0.0, f32::max);
        let mut index = Index::new(self.space, widest + reach)?;
        index.build_from_columns(self.positions)?;

        let mut degrees = vec![0.0_f64; clusters.len()];
        for (inner, nucleus) in nuclei() {
            // For each cluster round it, the distance to its nearest point in each direction.
            let mut nearest = BTreeMap::new();
            index.for_each_neighbour(nucleus.centre, |neighbour| {
                if let Some(outer) = cluster_of[neighbour.index].filter(|&outer| outer != inner) {
                    let (sector, distance) = self.bearing(nucleus, neighbour.index);
                    let all = nearest.entry(outer).or_insert([f32::INFINITY; MOST_SECTORS]);
                    all[sector] = all[sector].min(distance);
                }
            });
            let depths = self.depths(nucleus);
            for (outer, distances) in nearest {
                let covers = |(depth, distance): &(&f32, f32)| {
                    (**depth..=nucleus.extent + reach).contains(distance)
                };
                let covered = depths.iter().zip(distances).filter(covers).count();
                let degree = 2.0 * covered as f64 / depths.len() as f64 - 1.0;
                for cluster in [inner, outer] {
                    degrees[cluster] = degrees[cluster].max(degree);
                }
            }
        }
        let enclosed = clusters.iter().zip(degrees).map(|(cluster, degree)| cluster.mass * degree);
        Ok(share(enclosed.fold(0.0, |sum, mass| sum + mass), self.total_mass()))
    }

    /// The mean distance of a body's points from its centre, in each direction. Where it has none,
    /// that of all its points.
    fn depths(&self, body: &Body<D>) -> Vec<f32> {
        let mut sums = vec![(0.0, 0.0); 2 * D + (1 << D)];
        for (sector, distance) in body.members.iter().map(|&point| self.bearing(body, point)) {
            sums[sector] = (sums[sector].0 + distance, sums[sector].1 + 1.0);
        }
        let usual = sums.iter().map(|(sum, _)| sum).sum::<f32>() / body.members.len() as f32;
        sums.into_iter().map(|(sum, count)| if count > 0.0 { sum / count } else { usual }).collect()
    }

    /// The face or corner of a cube round the body that a point lies towards, and its distance.
    fn bearing(&self, body: &Body<D>, point: usize) -> (usize, f32) {
        let offset = self.space.offset(body.centre, self.at(point));
        let sizes = offset.map(f32::abs);
        let axis = (0..D).max_by(|&a, &b| sizes[a].total_cmp(&sizes[b])).unwrap_or(0);
        let is_back = |axis: usize| usize::from(offset[axis] < 0.0);
        let sector = if sizes[axis] * Number::sqrt(D as f32) >= sizes.iter().sum() {
            2 * axis + is_back(axis)
        } else {
            2 * D + (0..D).map(|axis| is_back(axis) << axis).sum::<usize>()
        };
        (sector, Number::sqrt(sizes.iter().map(|size| size * size).sum::<f32>()))
    }
}
