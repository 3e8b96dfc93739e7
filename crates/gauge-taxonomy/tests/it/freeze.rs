//! Digests, and frozen suites.

use gauge_taxonomy::page::Manifest;

use crate::support::{assert_says, file, refusal, suite};

const YAML: &str =
    "# Kept.\n---\nfrozen: false\ntools:\n- name: brew\n  utterances: [Tea.]\nrevisions: []\n";
const JSON: &str = "{\n  // Kept.\n  \"tools\": [{\"name\": \"brew\", \"utterances\": [\"Tea.\"]}],\n  \"revisions\": []\n}\n";

/// Both are SHA-256 sums worked out apart from this crate.
#[test]
fn digests_are_pinned() {
    let suite =
        suite("text;tool;args\nThé, please;brew;{\"tea\": \"oolong\", \"cups\": 2}\nHello;;\n");
    assert_eq!(suite.digest(), "431db9c5f87e0e87991f9bd755dba22e");
    let manifest = r#"[{"name": "brew", "title": "Unseen", "description": "Brews tea.",
        "inputSchema": {"type": "object", "properties": {}}, "annotations": {"readOnlyHint": true, "other": false}}]"#;
    assert_eq!(
        Manifest::from_json(manifest).unwrap().digest(),
        "255a65bb3f57c384d940649ab0950d82"
    );
}

#[test]
fn freezing_keeps_comments_and_can_be_repeated() {
    for text in [YAML, JSON] {
        let frozen = file(text).frozen_text().unwrap();
        assert_says(&frozen, "Kept.");
        assert_says(&frozen, &suite(text).digest());
        assert!(suite(&frozen).frozen);
        assert_eq!(file(&frozen).frozen_text().unwrap(), frozen);
    }
}

#[test]
fn an_edit_needs_a_new_revision_each_time() {
    for text in [YAML, JSON] {
        let frozen = file(text).frozen_text().unwrap();
        assert_eq!(file(&frozen.replace("Kept", "Reworded")).problems(), []);
        let edited = frozen.replace("Tea.", "Coffee.");
        assert_says(refusal(&edited), "the suite is frozen");
        assert_says(
            file(&edited).frozen_text().unwrap_err(),
            "the suite is frozen",
        );
        let revised = file(&edited.replace("[]", r#"[{"change": "coffee"}]"#));
        assert_says(&revised.problems()[0].message, "suite freeze");
        let again = revised.frozen_text().unwrap();
        assert_eq!(file(&again).problems(), []);
        assert_says(
            refusal(again.replace("Coffee.", "Cocoa.")),
            "the suite is frozen",
        );
    }
}

#[test]
fn a_table_has_no_place_for_a_digest() {
    assert_says(
        file("text,tool\nTea.,brew\n").frozen_text().unwrap_err(),
        "only an utterance file",
    );
}
