//! The order in which mounts load.

use hashbrown::HashMap;

use super::Mounted;
use super::manifest::{Dependency, Manifest};
use crate::{Defs, Error, ErrorKind, Result, nearest};

/// For each mount, those that it loads after, and what says so.
type Edges<'a> = Vec<Vec<(usize, &'a Dependency)>>;

impl Defs {
    /// The name and the version of each mount, in the order in which they load.
    pub fn content(&mut self) -> Result<Vec<(String, String)>> {
        self.arrange()?;
        let manifests = self.mounts.mounts.iter().map(|mounted| &mounted.manifest);
        Ok(manifests.map(|manifest| (manifest.name.clone(), manifest.version.clone())).collect())
    }

    /// Reads the manifests, and puts the mounts in order.
    pub(in crate::defs) fn arrange(&mut self) -> Result<()> {
        if let Some(known) = &self.mounts.arranged {
            return known.clone();
        }
        let arranged = self.sort_mounts();
        self.mounts.arranged.insert(arranged).clone()
    }

    fn sort_mounts(&mut self) -> Result<()> {
        let mounts = &mut self.mounts.mounts;
        mounts.sort_by_key(|mounted| mounted.given);
        for mounted in mounts.iter_mut() {
            mounted.manifest = Manifest::of(mounted, &self.store, &self.limits)?;
        }
        let edges = edges(mounts)?;
        let positions = positions(mounts, &edges)?;
        let after: Vec<Vec<usize>> =
            edges.iter().map(|edges| edges.iter().map(|(other, _)| positions[*other]).collect()).collect();
        mounts.iter_mut().zip(after).for_each(|(mounted, after)| mounted.after = after);
        mounts.sort_by_key(|mounted| positions[mounted.given]);
        Ok(())
    }
}

/// The mounts that answer to each name. Folders may happen to share one, but a declared name is one mod's alone.
fn names(mounts: &[Mounted]) -> Result<HashMap<&str, Vec<usize>>> {
    let mut names: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, Mounted { manifest, .. }) in mounts.iter().enumerate() {
        let same = names.entry(&manifest.name).or_default();
        match (same.first().and_then(|first| mounts[*first].manifest.named_at.as_ref()), &manifest.named_at) {
            (Some(first), Some(second)) => {
                let error = Error::content(format!("two mods are named `{}`: this one, and {first}", manifest.name));
                return Err(error.with_help("mount only one of them").located(Some(second.clone())));
            }
            (Some(_), None) => {}
            (None, Some(_)) => *same = vec![index],
            (None, None) => same.push(index),
        }
    }
    Ok(names)
}

fn edges(mounts: &[Mounted]) -> Result<Edges<'_>> {
    let (names, mut all) = (names(mounts)?, Edges::new());
    for mounted in mounts {
        let mut edges = Vec::new();
        for dependency in &mounted.manifest.dependencies {
            let Dependency { name, versions, place, .. } = dependency;
            let found = names.get(name.as_str()).map_or(&[][..], Vec::as_slice);
            if found.is_empty() && dependency.is_required {
                let message = format!("{} requires `{name}`, which is not mounted", mounted.title());
                let others = mounts.iter().filter(|other| other.given != mounted.given);
                let error = Error::new(ErrorKind::NotFound, message).located(Some(place.clone()));
                return Err(nearest(error, name, others.map(|other| other.manifest.name.as_str())));
            }
            for &other in found {
                let version = &mounts[other].manifest.version;
                if !versions.accepts(version) {
                    let has =
                        if version.is_empty() { "has no version".into() } else { format!("is version {version}") };
                    let message = format!("{} requires `{name}` {}, but that {has}", mounted.title(), versions.written);
                    return Err(Error::content(message).located(Some(place.clone())));
                }
                edges.push((other, dependency));
            }
        }
        edges.sort_by_key(|(other, _)| *other);
        all.push(edges);
    }
    Ok(all)
}

/// Where each mount ends up. They are taken in the order given, and each brings forward what it has to come after.
fn positions(mounts: &[Mounted], edges: &Edges<'_>) -> Result<Vec<usize>> {
    let (mut positions, mut placed) = (vec![None; mounts.len()], 0);
    let mut is_begun = vec![false; mounts.len()];
    for first in 0..mounts.len() {
        let mut chain = vec![(first, edges[first].iter())];
        while let Some((mount, rest)) = chain.last_mut().filter(|(mount, _)| positions[*mount].is_none()) {
            is_begun[*mount] = true;
            match rest.find(|(other, _)| positions[*other].is_none()) {
                Some(&(other, dependency)) if is_begun[other] => {
                    let cycle = chain.iter().map(|(mount, _)| *mount).skip_while(|mount| *mount != other);
                    let titles: Vec<String> = cycle.chain([other]).map(|mount| mounts[mount].title()).collect();
                    let error = Error::content(format!("mods load in a cycle: {}", titles.join(" after ")));
                    return Err(error.located(Some(dependency.place.clone())));
                }
                Some(&(other, _)) => chain.push((other, edges[other].iter())),
                None => {
                    positions[*mount] = Some(placed);
                    placed += 1;
                    chain.pop();
                }
            }
        }
    }
    Ok(positions.into_iter().flatten().collect())
}
