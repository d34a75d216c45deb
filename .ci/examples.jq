# Takes rustdoc's JSON for each crate, and holds all that jc-runtime exports to these rules:
#
# - A type, a trait, a function or a macro has an example.
# - A method, a field, a variant or an associated item has one, or the example of its type uses it.
# - An example asserts something, is run, and can be merged with the others into one program.
# - An enum, and a struct whose fields are all public, can grow, unless it is in `closed`.
# - The names are those in $released, a list that only grows.

def closed: ["Bounds", "Job", "Plane", "Serde", "V2", "V3"];

def item($id): .index[$id | tostring] // empty;

def examples: [.docs // "" | scan("(?m)^ *```(.*)\\n((?:.*\\n)*?) *```") | {attributes: .[0], code: .[1]}];

# Each name in the crate's root, with its definition and the crate that has that.
def exports($crates):
    . as $crate | item(.root).inner.module.items[] as $id | item($id)
    | if .inner.use | not then {$crate, item: .}
      elif .inner.use.is_glob then error("cannot follow `pub use \(.inner.use.source)::*`")
      else .inner.use as $use
        | first(($crate | item($use.id) | {$crate, item: .}),
                ($crate.paths[$use.id | tostring].path as $path | $crates[] | select(item(.root).name == $path[0])
                 | . as $home | .paths | to_entries[] | select(.value.path == $path) | .key as $key
                 | {crate: $home, item: ($home | item($key))}),
                error("cannot find `\($use.source)`"))
      end;

def members($crate):
    .inner[] | objects
    | (.items[]?, .variants[]?, (.kind | objects | .plain.fields[]?),
       (.impls[]? as $id | $crate | item($id).inner.impl | select(.trait == null).items[])) as $id
    | $crate | item($id)
    | ., ((.inner.variant.kind | objects | .struct.fields[]?) as $field | $crate | item($field));

# The code, without its strings and comments.
def bare: gsub("r#\"(?:.|\\n)*?\"#|\"(?:[^\"\\\\]|\\\\.)*\"|//.*"; "");

def is_used_in($code):
    .name as $name | (if .inner.function then "(\\.|::|fn )" else "\\b" end) as $before
    | $code | test("\($before)\($name)\\b");

def faults($is_covered):
    examples
    | if length == 0 then select($is_covered | not) | "has no example"
      else .[]
        | (select(.attributes != "") | "has an example that is marked `\(.attributes)`"),
          (.code | bare | select(test("\\bassert(_eq|_ne)?!") | not) | "has an example that asserts nothing"),
          (.code | bare | select(test("#!\\[|macro_rules|extern crate")) | "has an example that cannot be merged")
      end;

def growth_faults:
    select(.inner.enum or (.inner.struct.kind | objects | .plain.has_stripped_fields == false or (.tuple // [null] | all)))
    | select((.attrs | tostring | test("non_exhaustive") | not) and (.name | IN(closed[]) | not))
    | "cannot grow: mark it `#[non_exhaustive]`";

. as $crates
| [ first(.[] | select(item(.root).name == "jc_runtime")) | exports($crates) | .crate as $crate | .item
    | .name as $owner | ([examples[].code | bare] | join("\n")) as $code
    | {name, span, faults: [faults(false), growth_faults]},
      (members($crate) | {name: "\($owner)::\(.name)", span, faults: [faults(is_used_in($code))]}) ]
| ([.[].name] | unique) as $names | ($released | split("\n") - [""]) as $listed
| [ (.[] | "\(.span.filename):\(.span.begin[0]): `\(.name)` \(.faults[])\n"),
    (($listed - $names)[] | "`\(.)` has been released, and is gone\n"),
    (($names - $listed)[] | "`\(.)` is new: add it to tests/released/rust.txt\n") ] as $report
| if length == 0 then error("found no public item")
  elif $report == [] then "All \(length) public items have an example."
  else $report | add | halt_error(1)
  end
