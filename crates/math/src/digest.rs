/// A 64-bit fingerprint of a sequence of words, for telling states apart. It is the same on every
/// machine and in every release, and it is not cryptographic.
#[derive(Clone, Debug, Default)]
pub struct Digest(u64);

impl Digest {
    /// The fingerprint of nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The fingerprint of the words so far.
    pub fn finish(&self) -> u64 {
        self.0
    }
}

impl Extend<u64> for Digest {
    fn extend<I: IntoIterator<Item = u64>>(&mut self, words: I) {
        for word in words {
            // One round of SplitMix64 (Steele, Lea and Flood), which is a bijection.
            let mut mixed = (self.0 ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
            mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            self.0 = mixed ^ (mixed >> 31);
        }
    }
}
