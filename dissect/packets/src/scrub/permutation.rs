//! Secret permutations of numbers. They keep distinct values distinct, and need no table.

use siphasher::sip::SipHasher24;
use std::hash::Hasher;

/// As many as NIST's FF1 has, which is a Feistel network too.
const ROUNDS: u8 = 10;

/// Keeps the permutations of different kinds of value unrelated.
#[derive(Clone, Copy)]
pub(super) enum Domain {
    Key,
    Guid,
    Prefix,
    Group,
    Ipv4,
    Mac,
    Name,
    Segment,
}

pub(super) struct Secret(SipHasher24);

impl Secret {
    pub fn new(secret: [u8; 16]) -> Self {
        Self(SipHasher24::new_with_key(&secret))
    }

    pub fn digest(&self, domain: Domain, parts: &[&[u8]]) -> u64 {
        let mut hasher = self.0;
        hasher.write_u8(domain as u8);
        parts.iter().for_each(|part| hasher.write(part));
        hasher.finish()
    }

    /// Maps a number of `bits` bits, an even count up to 128, to another of the same `class`. One
    /// of class `None` stays as it is. The smaller a class is, the longer this takes.
    pub fn permute<C: PartialEq>(
        &self,
        domain: Domain,
        bits: usize,
        value: u128,
        class: impl Fn(u128) -> Option<C>,
    ) -> u128 {
        let own @ Some(_) = class(value) else { return value };
        // The cycle leads back to `value`, so this ends.
        let mut next = self.feistel(domain, bits, value);
        while class(next) != own {
            next = self.feistel(domain, bits, next);
        }
        next
    }

    fn feistel(&self, domain: Domain, bits: usize, value: u128) -> u128 {
        let half = bits / 2;
        let mask = u64::MAX >> (64 - half);
        let (mut high, mut low) = ((value >> half) as u64, value as u64 & mask);
        for round in 0..ROUNDS {
            let noise = self.digest(domain, &[&[bits as u8, round], &low.to_be_bytes()]);
            (high, low) = (low, high ^ (noise & mask));
        }
        u128::from(high) << half | u128::from(low)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn every_value_has_a_stand_in_of_its_own_in_its_class() {
        let secret = Secret::new([7; 16]);
        let class = |value| (value != 0).then_some(value < 100);
        let mapped: Vec<_> =
            (0..1024).map(|value| secret.permute(Domain::Key, 10, value, class)).collect();
        assert_eq!(mapped.iter().copied().collect::<BTreeSet<_>>(), (0..1024).collect());
        assert!((0..).zip(&mapped).all(|(value, &mapped)| class(value) == class(mapped)));
        assert!((0..).zip(&mapped).filter(|&(value, &mapped)| value == mapped).count() < 10);
    }
}
