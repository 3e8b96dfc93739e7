//! Files as people save them.

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::suite::SuiteFile;
use gauge_taxonomy::text::decode_text;

use crate::support::{assert_says, refusal, suite};

const TABLE: &str = "text,tool\nUn thé à 3 €,brew\nBonjour,\n";

fn savings(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{FEFF}{crlf}");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    vec![
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        format!("\n\n{text}\n\n").into(),
        crlf.into(),
        marked.into(),
    ]
}

#[test]
fn a_suite_of_any_format_survives_unicode_and_any_line_ending() {
    for text in [
        TABLE,
        "text\ttool\nUn thé à 3 €\tbrew\n",
        "tools:\n- name: brew\n  utterances:\n  - Un thé à 3 €\n",
        "{\"tools\": [\n{\"name\": \"brew\", \"utterances\": [\"Un thé à 3 €\"]}]}\n",
        "[{\"messages\": [\n{\"content\": \"Un thé à 3 €\"}]}]\n",
    ] {
        let clean = suite(text);
        assert_eq!(clean.cases[0].utterance(), "Un thé à 3 €");
        for bytes in savings(text) {
            assert_eq!(
                SuiteFile::parse(&bytes).unwrap().into_suite().unwrap(),
                clean
            );
        }
    }
}

#[test]
fn so_does_a_manifest() {
    for bytes in savings("[\n{\"name\": \"brew\", \"description\": \"Un thé à 3 €\"}]\n") {
        let manifest = Manifest::from_json(&decode_text(&bytes).unwrap()).unwrap();
        assert_eq!(manifest.tools[0].description, "Un thé à 3 €");
    }
}

#[test]
fn a_table_survives_a_spreadsheet() {
    for saved in [
        "text;tool\nUn thé à 3 €;brew\nBonjour;\n",
        "sep=;\ntext;tool\nUn thé à 3 €;brew\nBonjour;\n",
        " Text , TOOL \n Un thé à 3 € , brew \nBonjour, \n",
        "\"text\",\"tool\"\n\"Un thé à 3 €\",\"brew\"\n\"Bonjour\",\"\"\n",
        "\"text\", \"tool\"\n\"Un thé à 3 €\", \"brew\"\n\"Bonjour\", \"\"\n",
        "Tea room: cases,,\n,,\ntext,tool,\nUn thé à 3 €,brew,\n,,\n\nBonjour,,\n,,\n",
        "[Draft] cases\ntext,tool\nUn thé à 3 €,brew\nBonjour,\n",
        "tools: tea room\ntext,tool\nUn thé à 3 €,brew\nBonjour,\n",
        ",tool,text,Owner\n,brew,Un thé à 3 €,Kim\n,,Bonjour,Kim\n",
        "text,tool\nUn thé à 3 €,brew\ntext,tool\nBonjour,\n",
        "text,tool\nUn thé à 3 €,brew\n\u{FEFF}text,tool\nBonjour,\n",
    ] {
        assert_eq!(suite(saved), suite(TABLE), "{saved}");
    }
}

#[test]
fn a_legacy_encoding_is_refused_with_its_line_and_how_to_save() {
    for (encoding, words) in [
        (encoding_rs::WINDOWS_1252, "Gruß“ für"),
        (encoding_rs::WINDOWS_1250, "Šálek čaje"),
        (encoding_rs::WINDOWS_1253, "Ένα τσάι"),
        (encoding_rs::KOI8_R, "Чашку чая"),
        (encoding_rs::SHIFT_JIS, "お茶をください"),
        (encoding_rs::GBK, "请给我一杯茶"),
        (encoding_rs::MACINTOSH, "Un thé"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let table = format!("text,tool{end}Tea,brew{end}{words},brew{end}");
            let message = decode_text(&encoding.encode(&table).0).unwrap_err();
            assert_eq!(
                message.to_string(),
                "line 3: the text is not UTF-8; save the file as UTF-8 (in Excel: File > Save As > CSV UTF-8)"
            );
        }
    }
}

#[test]
fn utf_16_with_no_byte_order_mark_is_refused() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let file: Vec<_> = TABLE.encode_utf16().flat_map(bytes).collect();
        assert_says(refusal(&file[..]), "CSV UTF-8");
    }
}

#[test]
fn a_replacement_character_that_was_saved_is_text() {
    assert_eq!(decode_text("th\u{FFFD}".as_bytes()).unwrap(), "th\u{FFFD}");
}

#[test]
fn what_is_not_text_is_named() {
    for (bytes, why) in [
        (&b"PK\x03\x04sheet"[..], "export the sheet as CSV"),
        (b"\x1F\x8B\x08", "gzip"),
        (b"text,tool\n\0\0", "NUL"),
        (b"\xFF\xFEt\0e", "UTF-16LE"),
        (
            b"text,tool\nth\xC3\xA9,a\nth\xE9,a\n",
            "line 3: the text is not UTF-8",
        ),
        (
            b"text,tool\nth\xE9,a\nth\xC3\xA9,a\n",
            "line 2: the text is not UTF-8",
        ),
    ] {
        assert_says(refusal(bytes), why);
    }
}
