use jc_core::{Node, Result, Sending, Tag, Tree, Val, Visitor};

/// How to write JSON. The default is one line, for people to read.
///
/// ```
/// # use jc_runtime::{JsonOptions, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "hp": 10 }"#)?;
/// let mut options = JsonOptions::default();
/// assert_eq!(world.to_json(game, "", options.clone())?, r#"{"hp":10}"#);
/// (options.pretty, options.keep_forms) = (true, true);
/// assert_eq!(options, JsonOptions::default().pretty().keep_forms());
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JsonOptions {
    /// Indent, with a line for each member and item.
    pub pretty: bool,
    /// Write references, methods and markers as forms, and protect text that looks like one, so that the result loads
    /// again as it was. What was inherited is written out, so the result needs none of its bases.
    pub keep_forms: bool,
}

impl JsonOptions {
    /// These options, with `pretty`.
    ///
    /// ```
    /// # use jc_runtime::{JsonOptions, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hp": 10 }"#)?;
    /// assert_eq!(world.to_json(game, "", JsonOptions::default().pretty())?, "{\n  \"hp\": 10\n}");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn pretty(self) -> Self {
        Self { pretty: true, ..self }
    }

    /// These options, with `keep_forms`.
    ///
    /// ```
    /// # use jc_runtime::{JsonOptions, Value, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "twice": ["=fn n", "$n 2 *"] }"#)?;
    /// let json = world.to_json(game, "", JsonOptions::default().keep_forms())?;
    /// let mut other = World::new();
    /// let copy = other.start_json(&json)?;
    /// assert_eq!(other.call(copy, "twice", (4,))?, Value::Int(8));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn keep_forms(self) -> Self {
        Self { keep_forms: true, ..self }
    }
}

/// What `write` writes, and its result.
fn written<T>(pretty: bool, write: impl FnOnce(&mut Writer) -> T) -> (String, T) {
    let mut writer = Writer { out: Vec::new(), pretty, depth: 0, last: Last::Key };
    let result = write(&mut writer);
    (String::from_utf8(writer.out).expect("only whole strings are written"), result)
}

/// `val` and all that is in it, as JSON.
pub fn to_json(tree: &mut Tree, val: Val, options: JsonOptions) -> Result<String> {
    let (text, result) = written(options.pretty, |writer| tree.dump(val, options.keep_forms, writer));
    result.map(|()| text)
}

/// What `send` sends, with a line for each item, so that a message about it can show one line of a method.
pub(crate) fn to_text(send: Sending<'_>) -> String {
    written(true, |writer| send(writer)).0
}

/// `node` as it is written, but for comments and spaces.
pub(crate) fn node_to_text(node: &Node, pretty: bool) -> String {
    written(pretty, |writer| node.send(writer)).0
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    Opening,
    Key,
    Value,
}

struct Writer {
    out: Vec<u8>,
    pretty: bool,
    depth: usize,
    last: Last,
}

impl Writer {
    fn separate(&mut self, next: Last) {
        let last = std::mem::replace(&mut self.last, next);
        if last == Last::Value {
            self.out.push(b',');
        }
        if last != Last::Key {
            self.new_line();
        }
    }

    fn new_line(&mut self) {
        if self.pretty {
            self.out.push(b'\n');
            self.out.resize(self.out.len() + 2 * self.depth, b' ');
        }
    }

    fn write(&mut self, value: impl serde::Serialize, next: Last) {
        self.separate(next);
        serde_json::to_writer(&mut self.out, &value).expect("a plain value is written to memory");
    }
}

impl Visitor for Writer {
    fn scalar(&mut self, val: Val) {
        match val.tag() {
            Tag::BOOL => self.write(val.is_true(), Last::Value),
            Tag::INT => self.write(val.as_int(), Last::Value),
            Tag::FLOAT => self.write(val.as_float(), Last::Value),
            _ => self.write((), Last::Value),
        }
    }

    fn string(&mut self, text: &str) {
        self.write(text, Last::Value);
    }

    fn begin(&mut self, is_list: bool) {
        self.separate(Last::Opening);
        self.out.push(if is_list { b'[' } else { b'{' });
        self.depth += 1;
    }

    fn key(&mut self, name: &str) {
        self.write(name, Last::Key);
        self.out.extend_from_slice(if self.pretty { b": " } else { b":" });
    }

    fn end(&mut self, is_list: bool) {
        self.depth -= 1;
        if std::mem::replace(&mut self.last, Last::Value) != Last::Opening {
            self.new_line();
        }
        self.out.push(if is_list { b']' } else { b'}' });
    }
}
