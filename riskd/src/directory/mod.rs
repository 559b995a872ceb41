//! The LDAP client: what the directory says now, with nothing remembered.

mod bind;
mod connection;
mod entry;
mod fault;
mod groups;
mod link;
mod sid;
mod start_tls;
mod survey;
mod users;
mod validity;

pub use bind::{Bind, Change, Notice};
pub use fault::{Fault, Lack};
pub use groups::Group;
pub use link::{Directory, Health};
pub use start_tls::start_tls;
pub use survey::Survey;
pub use users::{Incomplete, User};
pub use validity::{Bar, Validity};

/// What a user or a group is looked up by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// A name, in any letter case.
    Name(String),
    /// A uid or gid.
    Id(u32),
}

/// Whether a name is safe as a field of `/etc/passwd`, a file name and a command's argument.
pub fn is_valid_name(name: &str) -> bool {
    (1..=120).contains(&name.len())
        && name.trim() == name
        && !name.starts_with(['-', '+', '.', '#', '%', '@'])
        && !name.chars().all(|c| c.is_ascii_digit())
        && !name.contains(|c: char| c.is_control() || [':', '/', ','].contains(&c))
}

/// The filter that matches any of `values` in `attribute`.
fn any_of<'a>(attribute: &str, values: impl IntoIterator<Item = &'a str>) -> String {
    let terms = values.into_iter().map(ldap3::ldap_escape);
    let terms: String = terms
        .map(|value| format!("({attribute}={value})"))
        .collect();
    format!("(|{terms})")
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn names_that_would_be_misread_are_invalid() {
        for name in ["officer1", "Domain Users", "j.doe@unit", "zoë", "pc$"] {
            assert!(is_valid_name(name), "{name}");
        }
        for name in [
            "", " a", "-rf", "..", "0", "a:b", "a/b", "a\nb", "%sudo", "a,root",
        ] {
            assert!(!is_valid_name(name), "{name}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_name_stays_one_literal_term(name in r"[*()\\\x00|&=a-cé]{1,12}") {
            let filter = ldap3::parse_filter(any_of("uid", [name.as_str()])).unwrap();
            let filter = ldap3::asn1::ASNTag::into_structure(filter);
            let terms = filter.expect_constructed().unwrap();
            prop_assert_eq!(terms.len(), 1);
            let equality = terms[0].clone().match_id(3).unwrap().expect_constructed().unwrap();
            prop_assert_eq!(equality[1].clone().expect_primitive().unwrap(), name.into_bytes());
        }
    }
}
