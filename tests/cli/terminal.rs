//! A user's text stays text.

use std::fs;

use image::ImageFormat::Png;

use crate::support::command::{Folder, Ran};
use crate::support::images::noise;

const NAME: &str = "a\u{1b}[2J\r\u{9b}\u{202e}\nerror: forged";
const ESCAPED: &str = r"a\u{1b}[2J\r\u{9b}\u{202e}\nerror: forged";

#[test]
fn control_characters_in_a_name_neither_reach_the_terminal_nor_start_a_line() {
    let folder = Folder::new();
    fs::create_dir(folder.path("in")).unwrap();
    folder.write(&format!("in/{NAME}.png"), noise(0, Png));
    folder.write(&format!("in/{NAME}.txt"), "no image");
    folder.write(&format!("in/{NAME}.pgm"), "P2 1 1 9 1\nP2 1 1 9 2");
    folder.write(&format!("{NAME}.ptx"), ".version 6.3\n.target sm_75\n.entry spin() { ret; }");
    for (line, last) in [
        ("heat -n1 -d0.1", NAME),
        ("heat --example -o", NAME),
        ("heat --example --device", NAME),
        ("heat -n1 -d0.1 init", NAME),
        ("gaussian --sigma 1 in --format", NAME),
        ("diffuse -n1 --check --compare-gaussian -o out", "in"),
        ("ptx --file", &format!("{NAME}.ptx")),
    ] {
        let ran = Ran::from(folder.command(&format!("warplab {line}")).env("WARPLAB_DEVICE", "cpu").arg(last), b"");
        let all = ran.text() + &ran.stderr;
        assert!(all.to_lowercase().contains(&ESCAPED.to_lowercase()), "{line}: {all}");
        assert!(!all.contains(['\u{1b}', '\r', '\u{9b}', '\u{202e}']) && !all.contains("\nerror: forged"), "{all:?}");
    }
    Ran::from(folder.command("warplab heat --example").env("WARPLAB_DEVICE", NAME), b"").exits(2).says(ESCAPED);
}
