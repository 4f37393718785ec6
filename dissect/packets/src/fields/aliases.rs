//! The names that tshark has too. Filters and columns give them tshark's meaning, even where JSON
//! and the tree have the same name with another.

mod derived;
mod infiniband;

pub(super) use derived::Derived;

use super::schema::{Route, Source, Step};
use super::{Schema, Scope, Selector, tshark};
use derived::{Condition, Form};
use infiniband::Family;
use mad_codec::layout::is_spelled;
use mad_codec::{Layout, MadHeader};
use std::sync::LazyLock;

/// Each name outside InfiniBand, and the fields of ours that it stands for.
const NETWORK: &[(&str, &[&str])] = &[
    ("frame", &["frame"]),
    ("frame.number", &["frame.number"]),
    ("frame.time_epoch", &["frame.time_epoch"]),
    ("frame.time_relative", &["frame.time_relative"]),
    ("frame.time_delta", &["frame.time_delta"]),
    ("erf", &["erf"]),
    ("eth", &["eth"]),
    ("eth.src", &["eth.src"]),
    ("eth.dst", &["eth.dst"]),
    ("eth.addr", &["eth.dst", "eth.src"]),
    ("ip", &["ip"]),
    ("ip.src", &["ip.src"]),
    ("ip.dst", &["ip.dst"]),
    ("ip.addr", &["ip.src", "ip.dst"]),
    ("ipv6", &["ip"]),
    ("ipv6.src", &["ip.src"]),
    ("ipv6.dst", &["ip.dst"]),
    ("ipv6.addr", &["ip.src", "ip.dst"]),
    ("udp", &["udp"]),
    ("udp.port", &["udp.src_port", "udp.dst_port"]),
    ("udp.srcport", &["udp.src_port"]),
    ("udp.dstport", &["udp.dst_port"]),
    ("_ws.col.Info", &["info"]),
    ("_ws.col.info", &["info"]),
];

/// A name of tshark's, and the fields of ours that it stands for within its [`Scope`].
struct Alias {
    name: String,
    /// They are spelled without regard to underscores, and only some of them need exist.
    targets: Vec<String>,
    form: Form,
    condition: Option<Condition>,
}

static ALIASES: LazyLock<Vec<Alias>> = LazyLock::new(|| {
    let network = NETWORK.iter().map(|&(name, targets)| Alias {
        name: name.into(),
        targets: targets.iter().map(|&target| target.into()).collect(),
        form: Form::Same,
        condition: None,
    });
    let mut aliases: Vec<_> = network.collect();
    for &Family { start, layouts, names, form, condition } in infiniband::families() {
        for word in names.split_whitespace() {
            let (theirs, ours) = word.split_once('=').unwrap_or((word, word));
            let name = format!("infiniband.{start}{theirs}");
            let targets = layouts.iter().map(|it| format!("{it}.{ours}").trim_matches('.').into());
            // tshark has some names for several fields.
            match aliases.iter_mut().find(|alias| alias.name == name) {
                Some(alias) => alias.targets.extend(targets),
                None => aliases.push(Alias { name, targets: targets.collect(), form, condition }),
            }
        }
    }
    aliases
});

/// The names of tshark's that maddump takes.
pub fn names() -> impl Iterator<Item = &'static str> {
    let computed = tshark::computed().map(|(name, ..)| name);
    ALIASES.iter().map(|alias| alias.name.as_str()).chain(computed)
}

/// Why a name of tshark's is not taken, as the rest of a sentence that starts with it.
pub(super) fn refusal(name: &str) -> Option<&'static str> {
    let is_under = |start: &&str| {
        name.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let refused = infiniband::REFUSED.iter().find(|(starts, _)| starts.iter().any(is_under));
    refused.map(|&(_, why)| why)
}

pub(super) fn resolve(schema: &Schema, name: &str) -> Option<Selector> {
    let tshark = Some(Scope::of(name));
    if let Some((_, group, spec)) = tshark::computed().find(|&(known, ..)| known == name) {
        return Some(Selector::by_routes(spec.ty, tshark, vec![Route::Group(group, Some(spec))]));
    }
    let alias = alias(name)?;
    let mut fields = alias.fields(schema).filter_map(|field| Selector::own(schema, field));
    let Selector { mut ty, mut routes, .. } = fields.next()?;
    routes.extend(fields.flat_map(|field| field.routes));
    if tshark == Some(Scope::InfiniBand) {
        routes.retain_mut(|route| alias.redirect(route));
    }
    if !matches!(alias.form, Form::Same) || alias.condition.is_some() {
        let condition = match alias.condition {
            Some(condition) => Some((condition, Selector::new(schema, condition.field).ok()?)),
            None => None,
        };
        let from = Selector::by_routes(ty, None, routes);
        let derived = Derived { from, form: alias.form, condition };
        (ty, routes) = (alias.form.ty(ty), vec![Route::Derived(Box::new(derived))]);
    }
    Some(Selector::by_routes(ty, tshark, routes))
}

fn alias(name: &str) -> Option<&'static Alias> {
    // Spares maddump's own names the making of the table.
    let layer = name.split('.').next();
    let is_tsharks = layer == Some("infiniband") || NETWORK.iter().any(|&(it, _)| it == name);
    is_tsharks.then(|| ALIASES.iter().find(|alias| alias.name == name))?
}

impl Schema {
    /// The fields that one of tshark's names is read from. One that is worked out has none.
    pub fn behind_tshark_name(&self, name: &str) -> Vec<&str> {
        alias(name).map(|alias| alias.fields(self).collect()).unwrap_or_default()
    }
}

impl Alias {
    fn fields<'a>(&self, schema: &'a Schema) -> impl Iterator<Item = &'a str> {
        self.targets.iter().filter_map(|target| {
            let layer = target.split('.').next()?;
            let mut names =
                schema.entries_of(|own| is_spelled(own, layer)).map(|entry| entry.name.as_str());
            names.find(|name| is_spelled(name, target))
        })
    }

    /// Makes a route read an InfiniBand packet as tshark does. Says whether tshark would take it.
    fn redirect(&self, route: &mut Route) -> bool {
        let Route::Table(source, table, steps) = route else { return true };
        if let Some(last) = steps.last_mut().filter(|_| self.form.reads_bytes()) {
            last.name = Step::ALL_BYTES;
        }
        match source {
            Source::Link => *source = Source::InfiniBandLink,
            Source::Attribute => *source = Source::AttributeOrZeros,
            // tshark does not split the status and the class-specific word of a directed-route SMP.
            _ if self.name.starts_with("infiniband.mad") => {
                *source = Source::PlainBaseHeader;
                return *table == MadHeader::TABLE;
            }
            _ => {}
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_alias_names_fields_that_exist() {
        let schema = Schema::default();
        let is_empty = |name: &&str| resolve(&schema, name).is_none_or(|it| it.routes.is_empty());
        let missing: Vec<_> = names().filter(is_empty).collect();
        assert!(missing.is_empty(), "{missing:?}");
    }

    #[test]
    fn every_layout_of_a_family_exists() {
        let schema = Schema::default();
        let layouts = infiniband::families().flat_map(|family| family.layouts);
        let missing: Vec<_> =
            layouts.filter(|it| !it.is_empty() && Selector::own(&schema, it).is_none()).collect();
        assert!(missing.is_empty(), "{missing:?}");
    }
}
