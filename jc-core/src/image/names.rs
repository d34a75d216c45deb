//! What the numbers of an image are called, for people. The image may be forged, so any number may lead nowhere.

use super::{At, Image, Member, Object, Role, Slot, Value};
use crate::Route;

const LONGEST_NAME: usize = 128;

/// A name in a path, and the number of what is around it.
pub type Link = (String, Option<u32>);

/// For each object, the one that has it as a member, and the position of that member.
pub type Owners = Vec<Option<(u32, u32)>>;

/// A name as a path spells it. A save names a long one in a byte or two, so that is cut short.
pub fn spelled(name: &str) -> String {
    let end = name.floor_char_boundary(LONGEST_NAME);
    Route::escape(&name[..end]).into_owned() + if end < name.len() { "…" } else { "" }
}

/// The names from `first` outwards. A cycle has no end.
pub fn outwards(first: u32, link: impl Fn(u32) -> Link) -> impl Iterator<Item = String> {
    std::iter::successors(Some(link(first)), move |(_, around)| around.map(&link)).map(|(name, _)| name)
}

/// The path of `names`, which are the innermost first, from `DOCS` if it is in there.
pub fn path(mut names: Vec<String>) -> String {
    if matches!(&names[..], [.., docs, root] if docs == "DOCS" && root == "ROOT") {
        names.pop();
    }
    names.reverse();
    names.join("/")
}

impl Image {
    pub fn owners(&self) -> Owners {
        let mut owners = vec![None; self.objects.len()];
        for (owner, object) in (0..).zip(&self.objects) {
            for (position, member) in (0..).zip(&object.members) {
                if let Value::Child(child) = member.value {
                    owners.get_mut(child as usize).into_iter().for_each(|own| *own = Some((owner, position)));
                }
            }
        }
        owners
    }

    /// The last name in the path of a place in the files.
    pub fn place_link(&self, place: u32) -> Link {
        let at = |place: u32| self.places.get(place as usize).map(|place| &place.at);
        let name = match at(place).and_then(|own| if let At::Kept { item, .. } = own { at(*item) } else { Some(own) }) {
            Some(At::Member { of, name, .. }) => return (spelled(name), Some(*of)),
            Some(At::Item { of, index }) => return (index.to_string(), Some(*of)),
            Some(At::Root) => "ROOT".to_owned(),
            Some(At::Template(name)) => format!("(the template `{}`)", spelled(name)),
            Some(At::Written(_)) => "(an object in a method)".to_owned(),
            Some(At::NewList) => "(a new list)".to_owned(),
            Some(At::NewObject | At::NewSorted) => "(a new object)".to_owned(),
            Some(At::Kept { .. }) | None => format!("(place {place})"),
        };
        (name, None)
    }

    /// The last name in the path of an object in the game.
    pub fn object_link(&self, owners: &Owners, number: u32) -> Link {
        match (self.objects.get(number as usize), owners.get(number as usize)) {
            (_, Some(&Some((owner, position)))) => {
                let member = &self.objects[owner as usize].members[position as usize];
                (self.member_name(member, position as usize), Some(owner))
            }
            (Some(&Object { role: Role::Part(parent), place, .. }), _) => (self.place_link(place).0, Some(parent)),
            (Some(_), _) if number == 0 => ("ROOT".to_owned(), None),
            _ => (format!("(object {number}, outside the tree)"), None),
        }
    }

    /// The name of the member of an object that is at `position` among those in the image.
    pub fn member_name(&self, member: &Member, position: usize) -> String {
        match member.slot {
            Slot::Place(place) => self.place_link(place).0,
            Slot::Added(name) => self.text(name).map_or_else(|| format!("(text {name})"), spelled),
            Slot::Next => position.to_string(),
        }
    }

    pub fn text(&self, number: u32) -> Option<&str> {
        self.texts.get(number as usize).map(String::as_str)
    }
}
