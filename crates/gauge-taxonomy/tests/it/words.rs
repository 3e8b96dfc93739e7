//! What is read in the words of real messages, names and links.

use gauge_taxonomy::words::{self, Harm, Intent};

#[test]
fn a_message_is_read_for_what_it_announces() {
    // The message; whether it announces an error, sounds like a refusal, sounds like "not found", asks for a sign-in.
    #[rustfmt::skip]
    let table = [
        ("Error: 404 Not Found", [true, false, true, false]),
        ("Failed to place the order", [true, false, false, false]),
        ("Form submission failed:\nname", [true, false, false, false]),
        ("Couldn't find any tea like that.", [false, false, true, false]),
        ("Invalid size. Use S, M or L.", [false, true, true, false]),
        ("No parcel found with that number", [false, false, true, false]),
        ("Please sign in first", [false, true, false, true]),
        ("Your cart is empty", [false, true, false, false]),
        ("2 of 9 checks failed: a, b", [false, false, false, false]),
        ("Datenbankfehler", [false, false, false, false]),
        ("Added 2 of Sepia ink", [false, false, false, false]),
    ];
    let readings = [
        words::announces_an_error,
        words::sounds_like_a_refusal,
        words::sounds_like_not_found,
        words::asks_for_sign_in,
    ];
    for (message, expected) in table {
        assert_eq!(
            readings.map(|reading| reading(message)),
            expected,
            "{message}"
        );
    }
}

#[test]
fn the_first_verb_of_a_name_gives_its_intent() {
    for (name, intent) in [
        ("get_cancelled_orders", Some(Intent::Reads)),
        ("filterSearchResults", Some(Intent::Writes)),
        ("cart.remove", Some(Intent::Undoes)),
        ("log_out", Some(Intent::SignsOut)),
        ("check_out", None),
        ("warenkorb_anzeigen", None),
    ] {
        assert_eq!(Intent::of_name(name), intent, "{name}");
    }
}

#[test]
fn only_a_whole_label_makes_a_link_harmful() {
    for (label, harm) in [
        ("Sign out", Harm::Likely),
        ("Löschen", Harm::Likely),
        ("Cancel", Harm::Possible),
        ("Annual leave", Harm::None),
        ("Remove background", Harm::None),
    ] {
        assert_eq!(Harm::of_label(label), harm, "{label}");
    }
}
