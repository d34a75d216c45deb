//! Going through one file's layers and patches in the order in which they take effect, to find where they clash.

use hashbrown::{HashMap, HashSet};

use super::claims::{Claim, Claims, Clash, Deed, Id, ids, path_of};
use super::{Act, GAME, Part};
use crate::Defs;
use crate::defs::{Effect, FileTree, Node, Span, Touch, Turn};

/// A [`Touch`] that outlives its patch.
struct Edit {
    mount: usize,
    way: Vec<Turn>,
    value: Option<Node>,
    is_insertion: bool,
    span: Span,
}

/// The files and patches from one removal or replacement up to the next.
#[derive(Default)]
pub(super) struct Era {
    /// The mount of the lowest file, its value before any patch, and whether it replaces what is beneath.
    lowest: Option<(usize, Node, bool)>,
    edits: Vec<Edit>,
    /// The lowest file as patched, and then each layer.
    pub documents: Vec<(usize, FileTree)>,
}

impl Defs {
    /// Reads the parts of an era. What cannot be read is left out: that is an error of its own, or is hidden.
    pub(super) fn era(&mut self, parts: &[Part]) -> Era {
        let files = parts.iter().filter(|part| matches!(part.act, Act::File(_)));
        let documents = files.filter_map(|part| Some((part.mount, self.document(part).ok()?))).collect();
        let mut era = Era { documents, ..Era::default() };
        let Some((mount, lowest)) = era.documents.first_mut() else { return era };
        era.lowest = Some((*mount, lowest.root.clone(), parts[0].replaces));
        for part in parts.iter().filter(|part| part.mount > *mount) {
            let mut watch = |Touch { way, effect, span }: Touch<'_>| {
                let value = if let Effect::Set(node) = effect { Some(node.clone()) } else { None };
                let is_insertion = matches!(effect, Effect::Insert);
                era.edits.push(Edit { mount: part.mount, way: way.to_vec(), value, is_insertion, span });
            };
            if self.apply_patch(lowest, part, &mut watch).is_err() {
                break;
            }
        }
        era
    }
}

/// The values that are overwritten, and the lists whose indices have changed under a patch.
pub(super) fn clashes(eras: &[Era], has_forms: bool) -> (Vec<Clash>, Vec<Clash>) {
    let original = eras.first().and_then(|era| era.lowest.as_ref()).filter(|(mount, ..)| *mount == GAME);
    let (mut claims, mut shifted, mut first) =
        (Claims::new(has_forms, original.map(|(_, file, _)| file)), Vec::new(), 0);
    for era in eras {
        match era.lowest {
            None | Some((GAME, ..)) => {}
            Some((mount, ref file, true)) => {
                claims.add(Claim { mount, way: Vec::new(), deed: Deed::Set(file), spot: (first, file.span) });
            }
            Some((mount, ref file, false)) => claims.lay((mount, first), &mut Vec::new(), file, None),
        }
        for Edit { mount, way, value, is_insertion, span } in &era.edits {
            let (way, deed) = match value {
                Some(value) => (&way[..], Deed::Set(value)),
                None if *is_insertion => (&way[..way.len() - 1], Deed::Modify),
                None => (&way[..], Deed::Unset),
            };
            claims.add(Claim { mount: *mount, way: way.to_vec(), deed, spot: (first, *span) });
        }
        shifted.extend(shifts(&era.edits, first));
        for (index, (mount, layer)) in era.documents.iter().enumerate().skip(1) {
            claims.lay((*mount, first + index), &mut Vec::new(), &layer.root, Some(&era.documents[0].1.root));
        }
        first += era.documents.len();
    }
    (claims.clashes, shifted)
}

/// Where a patch names an item by its index, after another has put one in or taken one out at or before that.
fn shifts(edits: &[Edit], document: usize) -> Vec<Clash> {
    // For each list, and each mount that has shifted it, the lowest index and the operation.
    let mut shifted: HashMap<Vec<Id>, Vec<(usize, usize, Span)>> = HashMap::new();
    let (mut clashes, mut told) = (Vec::new(), HashSet::new());
    for edit in edits {
        let ids = ids(&edit.way);
        for (depth, turn) in edit.way.iter().enumerate() {
            let (&Turn::Item { index, .. }, is_last) = (turn, depth + 1 == ids.len()) else { continue };
            let earlier = shifted.entry(ids[..depth].to_vec()).or_default();
            for &(mount, from, span) in earlier.iter().filter(|_| !(is_last && edit.is_insertion)) {
                if from <= index && told.insert((edit.mount, mount, span.start)) {
                    let (loser, winner) = ((mount, (document, span)), (edit.mount, (document, edit.span)));
                    clashes.push(Clash { path: path_of(&edit.way[..depth]), loser, winner });
                }
            }
            if is_last && edit.value.is_none() {
                match earlier.last_mut().filter(|(mount, ..)| *mount == edit.mount) {
                    Some(own) if own.1 <= index => {}
                    Some(own) => *own = (edit.mount, index, edit.span),
                    None => earlier.push((edit.mount, index, edit.span)),
                }
            }
        }
    }
    clashes
}
