//! JSON that the library writes for people: members stay in order, and what is short stays on one line.
//!
//! `serde_json`'s own tree will not do, since the order of its members depends on a feature that a host can turn on.

/// How long a line may be before what is on it is spread over several.
const WIDTH: usize = 110;

#[derive(Clone)]
pub(crate) enum Json {
    /// Text that is JSON already.
    Raw(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn null() -> Self {
        Self::Raw("null".to_owned())
    }

    /// A bool, a finite number or a string.
    pub fn of(value: impl serde::Serialize) -> Self {
        Self::Raw(serde_json::to_string(&value).expect("a plain value is written to memory"))
    }

    /// A member of a [`Json::record`] that is there only if it is true.
    pub fn flag(holds: bool) -> Option<Self> {
        holds.then(|| Self::of(true))
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().collect())
    }

    pub fn object<N: Into<String>>(members: impl IntoIterator<Item = (N, Self)>) -> Self {
        Self::Object(members.into_iter().map(|(name, member)| (name.into(), member)).collect())
    }

    /// An object of those members that are neither `None` nor an empty list or object.
    pub fn record<'a>(members: impl IntoIterator<Item = (&'a str, Option<Self>)>) -> Self {
        Self::object(members.into_iter().filter_map(|(name, member)| Some((name, member.filter(|it| !it.is_empty())?))))
    }

    pub fn is_empty(&self) -> bool {
        self.inside().next().is_none() && !matches!(self, Self::Raw(_))
    }

    /// The text, in which the outermost `levels` have a line for each member however short they are.
    pub fn to_text(&self, levels: usize) -> String {
        let mut text = String::new();
        self.write(&mut text, Some(0), levels);
        text
    }

    /// All of it on one line.
    pub fn to_line(&self) -> String {
        let mut text = String::new();
        self.write(&mut text, None, 0);
        text
    }

    /// The items, or the members with their names.
    fn inside(&self) -> impl Iterator<Item = (Option<&str>, &Self)> {
        let (items, members) = match self {
            Self::Raw(_) => (&[][..], &[][..]),
            Self::List(items) => (&items[..], &[][..]),
            Self::Object(members) => (&[][..], &members[..]),
        };
        items.iter().map(|item| (None, item)).chain(members.iter().map(|(name, member)| (Some(&**name), member)))
    }

    /// About how much is left of `room` once this is written on one line.
    fn fit(&self, room: usize) -> Option<usize> {
        match self {
            Self::Raw(text) => room.checked_sub(text.len()),
            _ => self.inside().try_fold(room.checked_sub(2)?, |room, (name, inner)| {
                inner.fit(room.checked_sub(name.map_or(2, |name| name.len() + 6))?)
            }),
        }
    }

    /// `depth` is `None` on a line that is known to be short enough.
    fn write(&self, text: &mut String, depth: Option<usize>, levels: usize) {
        let (open, close, pad) = match self {
            Self::Raw(raw) => return text.push_str(raw),
            Self::List(_) => ('[', ']', ""),
            Self::Object(_) => ('{', '}', " "),
        };
        let room = |text: &str| WIDTH.saturating_sub(text.rsplit('\n').next().unwrap_or_default().len());
        let depth = depth.filter(|depth| *depth < levels || self.fit(room(text)).is_none());
        let line = |depth: usize| format!("\n{}", "  ".repeat(depth));
        text.push(open);
        for (index, (name, inner)) in self.inside().enumerate() {
            text.push_str(if index == 0 { "" } else { "," });
            text.push_str(&depth.map_or(if index == 0 { pad } else { " " }.to_owned(), |depth| line(depth + 1)));
            if let Some(name) = name {
                Self::of(name).write(text, None, 0);
                text.push_str(": ");
            }
            inner.write(text, depth.map(|depth| depth + 1), levels);
        }
        if !self.is_empty() {
            text.push_str(&depth.map_or(pad.to_owned(), line));
        }
        text.push(close);
    }
}
