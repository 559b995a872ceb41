//! Unix ids from Active Directory's security identifiers.
//!
//! The arithmetic is sssd's with its default ranges, so files keep their owners after a move.

use std::fmt::Write;

const FIRST_ID: u32 = 200_000;
const SLICE_LEN: u32 = 200_000;
const SLICES: u32 = 10_000;
/// How many of a domain's slices are tried when going from an id back to a SID.
const SLICES_PER_DOMAIN: u32 = 50;

/// A domain's SID in text form.
#[derive(Clone, Debug, PartialEq)]
pub struct Domain(String);

impl Domain {
    pub fn new(sid: &[u8]) -> Option<Self> {
        text(sid).map(Self)
    }

    /// The id of a SID in this domain. Built-in and foreign SIDs have none.
    pub fn id(&self, sid: &[u8]) -> Option<u32> {
        let sid = text(sid)?;
        let (domain, rid) = sid.rsplit_once('-')?;
        self.id_of_rid(rid.parse().ok().filter(|_| domain == self.0)?)
    }

    pub fn id_of_rid(&self, rid: u32) -> Option<u32> {
        let (first_rid, offset) = (rid - rid % SLICE_LEN, rid % SLICE_LEN);
        let key = match first_rid {
            0 => self.0.clone(),
            _ => format!("{}-{first_rid}", self.0),
        };
        let slice = murmur3::murmur3_32(&mut key.as_bytes(), 0xdead_beef).ok()? % SLICES;
        Some(FIRST_ID + slice * SLICE_LEN + offset)
    }

    /// The SID that has this id, in the text form that filters take.
    pub fn sid(&self, id: u32) -> Option<String> {
        let mut rids = (0..SLICES_PER_DOMAIN).map(|slice| slice * SLICE_LEN + id % SLICE_LEN);
        let rid = rids.find(|&rid| self.id_of_rid(rid) == Some(id))?;
        Some(format!("{}-{rid}", self.0))
    }
}

fn text(sid: &[u8]) -> Option<String> {
    let [1, count, 0, 0, 0, 0, 0, authority, parts @ ..] = sid else {
        return None;
    };
    let (parts, []) = parts.as_chunks::<4>() else {
        return None;
    };
    let mut text = format!("S-1-{authority}");
    for &part in parts {
        write!(text, "-{}", u32::from_le_bytes(part)).ok()?;
    }
    (parts.len() == usize::from(*count)).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn binary(parts: &[u32]) -> Vec<u8> {
        let head = [1, parts.len() as u8, 0, 0, 0, 0, 0, 5];
        head.into_iter()
            .chain(parts.iter().flat_map(|part| part.to_le_bytes()))
            .collect()
    }

    #[test]
    fn only_this_domains_sids_have_ids() {
        let domain = Domain::new(&binary(&[21, 1, 2, 3])).unwrap();
        assert!(domain.id(&binary(&[21, 1, 2, 3, 1104])).is_some());
        assert_eq!(domain.id(&binary(&[21, 1, 2, 4, 1104])), None);
        assert_eq!(domain.id(&binary(&[32, 544])), None);
        assert_eq!(domain.id(&binary(&[21, 1, 2, 3, 1104])[..25]), None);
    }

    /// What sssd 2.10 with `ldap_id_mapping` gave for a Samba domain with this SID.
    #[test]
    fn ids_are_those_that_sssd_maps() {
        let domain = Domain::new(&binary(&[21, 1111111111, 2222222222, 3333333333])).unwrap();
        for (rid, id) in [
            (500, 1940600500),
            (513, 1940600513),
            (1102, 1940601102),
            (412345, 1009412345),
        ] {
            assert_eq!(domain.id_of_rid(rid), Some(id));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_id_leads_back_to_its_sid([a, b, c] in any::<[u32; 3]>(), rid in 0..400_000u32) {
            let domain = Domain::new(&binary(&[21, a, b, c])).unwrap();
            let id = domain.id(&binary(&[21, a, b, c, rid])).unwrap();
            prop_assert!((FIRST_ID..1 << 31).contains(&id));
            prop_assert_eq!(domain.sid(id), Some(format!("S-1-5-21-{a}-{b}-{c}-{rid}")));
        }
    }
}
