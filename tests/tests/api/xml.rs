//! Documents in XML.

use jc_runtime::{Error, ErrorKind, JsonOptions, LoadOptions, Options, Result, SaveHeader, Source, World};
use jc_tests::Printed;

fn mounted(layers: &[&str]) -> World {
    let mut world = World::new();
    layers.iter().for_each(|text| world.mount(Source::texts([("main.xml", *text)])).unwrap());
    world
}

fn dump(world: &mut World) -> Result<String> {
    let root = world.root();
    world.to_json(root, "DOCS/main", JsonOptions::default())
}

#[track_caller]
fn reads(xml: &str, json: &str) {
    let mut world = mounted(&[xml]);
    assert_eq!(dump(&mut world).unwrap(), json, "{xml}");
    assert_eq!(world.take_messages(), [], "{xml}");
}

/// The one message of a check of `marked`, which has to point where that has a `§`.
#[track_caller]
fn message_at_mark(marked: &str) -> Error {
    let before = marked.split_once('§').unwrap().0;
    let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
    let mut world = mounted(&[&marked.replace('§', "")]);
    world.check();
    let [message] = <[Error; 1]>::try_from(world.take_messages()).unwrap_or_else(|all| panic!("{marked}: {all:?}"));
    let place = message.location().map(|place| (place.line as usize, place.column as usize));
    assert_eq!(place, Some((before.matches('\n').count() + 1, column)), "{message}");
    message
}

#[test]
fn elements_become_objects_lists_and_values() {
    reads("<r><a>1</a><b/><a>x</a><c> </c></r>", r#"{"a":[1,"x"],"b":{},"c":{}}"#);
    reads(r#"<r><a jc:item="true" y="1"/><b jc:type="list"/></r>"#, r#"{"a":[{"y":1}],"b":[]}"#);
    reads(r#"<r jc:type="list"><x>1</x><y jc:type="null"/><x jc:type="string"/></r>"#, r#"[1,null,""]"#);
    reads("<r id='3'>\n  two <!-- no -->words\n</r>", r#"{"id":3,"text":"two words"}"#);
    reads(r#"<r><a jc:name="1 a">2</a></r>"#, r#"{"1 a":2}"#);
    reads("<r><v>=v2 1 2</v><v>=v2 3 4</v></r>", r#"{"v":["=v2 1 2","=v2 3 4"]}"#);
    reads(r#"<r jc:form="sorted" b="1" a="2"/>"#, r#"{"a":2,"b":1}"#);
    reads(r#"<r xmlns="u" xmlns:ui="v" ui:x="1"><ui:y/></r>"#, r#"{"ui:x":1,"ui:y":{}}"#);
    reads(r#"<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE r SYSTEM "absent.dtd"><?pi?><r/>"#, "{}");
}

#[test]
fn text_becomes_numbers_bools_and_strings() {
    let numbers = [("-7", "-7"), (" 7 ", "7"), ("1.0f", "1.0"), (".1f", "0.1"), ("-.5F", "-0.5"), ("5.", "5.0")];
    let more = [("1e3", "1000.0"), ("1e-1f", "0.1"), ("0.500000", "0.5"), ("1.10f", "1.1"), ("false", "false")];
    for (text, json) in numbers.into_iter().chain(more) {
        reads(&format!("<r a='{text}'><b>{text}</b></r>"), &format!(r#"{{"a":{json},"b":{json}}}"#));
    }
    for text in ["", "f", ".", "-", "inf", "nan", "e5", "1e", "1.2.3", "0x10", "--1", "1 2", "=", "é"] {
        reads(&format!("<r a='{text}'/>"), &format!(r#"{{"a":"{text}"}}"#));
    }
    reads("<r a='x\r\ny&#10;&lt;'><b>x\r\ny&#x20;</b></r>", r#"{"a":"x y\n<","b":"x\ny "}"#);
    reads("<r>\n  <![CDATA[ 1 &amp;]]>\n</r>", r#"" 1 &amp;""#);
    reads("<r jc:strings='a b' a='007' b='=v2'><c jc:type='string'> 1</c></r>", r#"{"a":"007","b":"=v2","c":" 1"}"#);
}

#[test]
fn a_text_that_could_mean_two_things_draws_a_warning() {
    let strings = ["007", "+5", "1,5", "12345f", "1e999", "True", "null"].map(|text| (text, format!("\"{text}\"")));
    let floats = [("1.10", "1.1".to_owned()), ("12e3", "12000.0".to_owned())];
    for (text, json) in strings.into_iter().chain(floats) {
        assert!(message_at_mark(&format!("<r a=§'{text}'/>")).message().contains(text));
        assert_eq!(dump(&mut mounted(&[&format!("<r>{text}</r>")])), Ok(json));
    }
    assert!(message_at_mark("<r>§99999999999999999999</r>").message().contains("64 bits"));
    let mut world = mounted(&[&format!("<r>{}</r>", "<a>01</a>".repeat(500))]);
    assert_eq!((world.check(), world.take_messages().len()), (0, 100));
}

#[test]
fn each_fault_is_reported_at_its_place() {
    for (marked, part) in [
        ("§", "no element"),
        ("<r>\n<§a>", "never closed"),
        ("<r><a>§</b></r>", "expected `</a>`"),
        ("<r/><§s/>", "one root"),
        ("<r/>\n §x", "outside"),
        ("<r a=§1/>", "quotes"),
        ("<r a='1' §a='2'/>", "repeated"),
        ("<r a='§<'/>", "`<`"),
        ("<r a='=p -r §&/b'/>", "no entity"),
        ("<r>a §& b</r>", "no entity"),
        ("<r>§&nbsp;</r>", "`&nbsp;`"),
        ("<r>§&#xD800;</r>", "not a known entity"),
        ("<r>1 §< 2</r>", "a name"),
        ("<r><§1a/></r>", "not a name"),
        ("<r>§\u{1}</r>", "U+0001"),
        ("<r a='1'><§a/></r>", "both"),
        ("<r><a/> §x</r>", "text or children"),
        ("<r §text='1'>x</r>", "`text`"),
        ("<r §jc:from='x'/>", "`jc:from`"),
        ("<r jc:type=§'lsit'/>", "`lsit`"),
        ("<r jc:form=§'=prefab'/>", "`=prefab`"),
        ("<r jc:strings=§'b' a='1'/>", "`b`"),
        ("<§r jc:type='list' a='1'/>", "no attributes"),
        ("<§r jc:type='null'>1</r>", "`null`"),
        ("<§r jc:item='true'/>", "root"),
        ("§<?xml version='1.0' encoding='latin1'?><r a='é'/>", "`latin1`"),
        ("§<!DOCTYPE r [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><r>&b;</r>", "DOCTYPE"),
        ("<r>\n <a b='1' c=§'=v9'/></r>", "`v9`"),
        ("<r><f jc:form='on\r\n &#32;§NOWHERE/tick'>1 drop</f></r>", "NOWHERE"),
        ("<r><a jc:form=§'prefba'/></r>", "`prefba`"),
        ("<r><f jc:form='fn'>\r\n '\\é&#233;' drop\r\n 1 2 &lt; §prnit</f></r>", "`prnit`"),
        ("<r><f jc:form='fn'>1 <!-- two --> <![CDATA[2 <\n §prnit]]></f></r>", "`prnit`"),
    ] {
        let message = message_at_mark(marked);
        assert!(message.message().contains(part), "{message}");
    }
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_an_error() {
    let whole = "<?xml version='1.0'?><!DOCTYPE r><r é='&amp;é'><!-- c --><a><![CDATA[é]]>&#233;</a><b/></r>";
    reads(whole, r#"{"é":"&é","a":"éé","b":{}}"#);
    for (end, _) in whole.char_indices() {
        assert!(dump(&mut mounted(&[&whole[..end]])).unwrap_err().location().is_some(), "{end}");
    }
}

#[test]
fn depth_and_memory_are_limited() {
    let nested = |depth| "<a>".repeat(depth) + "</a>".repeat(depth).as_str();
    assert!(dump(&mut mounted(&[&nested(100)])).is_ok());
    assert_eq!(dump(&mut mounted(&[&nested(200_000)])).unwrap_err().kind(), ErrorKind::Limit);

    let mut options = Options::default();
    options.limits.memory_bytes = 1 << 20;
    let mut world = World::with_options(options).unwrap();
    world.mount(Source::texts([("main.xml", format!("<r>{}</r>", "<a/>".repeat(20_000)))])).unwrap();
    assert_eq!(dump(&mut world).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_mod_is_laid_over_a_file() {
    let base = "<r hp='4' old='1'><loot>a</loot><loot>b</loot></r>";
    let change = "<r hp='=mul 2' old='=unset'><loot jc:form='append' jc:type='list'><i>c</i></loot></r>";
    assert_eq!(dump(&mut mounted(&[base, change])).unwrap(), r#"{"hp":8,"loot":["a","b","c"]}"#);
}

#[test]
fn a_save_carries_a_waiting_method() {
    let main = |last: &str| format!("<r><init jc:form='fn'>1 wait\n'{last} &amp; out' print</init></r>");
    let mut world = mounted(&[&main("over")]);
    world.start_game("main").unwrap();
    let (save, hash) = (world.save(&SaveHeader::default()).unwrap(), world.hash().unwrap());
    for last in ["over", "changed"] {
        let mut world = mounted(&[&main(last)]);
        let printed = Printed::by(&mut world);
        world.load(&save, LoadOptions::default()).unwrap();
        assert!(last != "over" || world.hash().unwrap() == hash);
        world.frame(2.0).unwrap();
        assert_eq!(printed.take(), ["over & out"]);
    }
}
