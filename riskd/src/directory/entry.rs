//! One search result.

use ldap3::{ResultEntry, SearchEntry};
use std::collections::HashMap;
use std::str::FromStr;

/// An entry whose attribute names are in lower case, since servers spell them as they please.
#[derive(Debug, Default)]
pub struct Entry {
    pub dn: String,
    attributes: HashMap<String, Vec<Vec<u8>>>,
}

impl From<ResultEntry> for Entry {
    fn from(result: ResultEntry) -> Self {
        let SearchEntry {
            dn,
            attrs,
            bin_attrs,
        } = SearchEntry::construct(result);
        let bytes = |values: Vec<String>| values.into_iter().map(String::into_bytes).collect();
        let texts = attrs
            .into_iter()
            .map(|(name, values)| (name, bytes(values)));
        Self::new(dn, texts.chain(bin_attrs))
    }
}

impl Entry {
    pub fn new(dn: String, attributes: impl Iterator<Item = (String, Vec<Vec<u8>>)>) -> Self {
        let attributes = attributes.map(|(name, values)| (name.to_ascii_lowercase(), values));
        Self {
            dn,
            attributes: attributes.collect(),
        }
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &[u8]> + use<'_> {
        let values = self.attributes.get(&name.to_ascii_lowercase());
        values.into_iter().flatten().map(Vec::as_slice)
    }

    pub fn bytes(&self, name: &str) -> Option<&[u8]> {
        self.values(name).next()
    }

    pub fn texts(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.values(name)
            .filter_map(|value| str::from_utf8(value).ok())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.texts(name).next()
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.text(name)?.parse().ok()
    }

    /// Of several names, the one in the DN, or else the same one every time.
    pub fn name(&self, attribute: &str) -> Option<&str> {
        let in_dn = first_in_dn(&self.dn, attribute);
        let is_alias = |name: &str| !in_dn.is_some_and(|own| own.eq_ignore_ascii_case(name));
        self.texts(attribute)
            .min_by_key(|&name| (is_alias(name), name))
    }
}

/// The value that a DN starts with, if it is `attribute`'s and needs no unescaping.
pub fn first_in_dn<'a>(dn: &'a str, attribute: &str) -> Option<&'a str> {
    let (name, value) = dn.split(',').next()?.split_once('=')?;
    let is_plain = !value.contains(['\\', '+', '"']);
    (name.trim().eq_ignore_ascii_case(attribute) && is_plain).then_some(value.trim())
}

#[cfg(test)]
impl Entry {
    pub fn of(attributes: &[(&str, &str)]) -> Self {
        let values = |value: &str| value.split('|').map(Vec::from).collect();
        let attributes = attributes
            .iter()
            .map(|&(name, value)| (name.into(), values(value)));
        Self::new("uid=Officer1,dc=test".into(), attributes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_canonical_name_does_not_depend_on_the_order_of_values() {
        assert_eq!(
            Entry::of(&[("UID", "alias|officer1")]).name("uid"),
            Some("officer1")
        );
        assert_eq!(Entry::of(&[("uid", "b|a|c")]).name("uid"), Some("a"));
    }
}
