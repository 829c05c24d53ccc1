//! `completions` and `man-pages`.

use crate::support::command::Folder;

/// The commands that `--help` lists.
fn commands(folder: &Folder) -> Vec<String> {
    let help = folder.run("warplab --help").succeeds().text();
    let lines = help.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
    let names = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = names.filter(|name| !["", "help"].contains(name)).map(String::from).collect();
    assert!(names.contains(&"cat-map".into()), "{help}");
    names
}

#[test]
fn every_program_and_command_has_a_man_page() {
    let folder = Folder::new();
    folder.run("warplab man-pages new/man1").succeeds();
    let page = |name: &str| String::from_utf8(folder.read(&format!("new/man1/{name}.1"))).unwrap().replace("\\-", "-");
    for command in commands(&folder) {
        assert!(page("warplab").contains(&format!("warplab-{command}(1)")), "{command}");
        assert!(page(&format!("warplab-{command}")).contains(&format!("warplab {command}")), "{command}");
    }
    assert!(page("diffusion").contains("--precision") && page("cuda-cat-map").contains("--period"));
}

#[test]
fn completions_know_every_command_and_the_drop_ins() {
    let folder = Folder::new();
    let commands = commands(&folder);
    for shell in ["bash", "zsh", "fish"] {
        let script = |program| folder.run(&format!("warplab completions {shell} {program}")).succeeds().text();
        let (warplab, drop_in) = (script(""), script("cuda-cat-map"));
        assert!(commands.iter().all(|command| warplab.contains(command)), "{shell}");
        assert!(drop_in.contains("cuda-cat-map") && drop_in.contains("period") && !drop_in.contains("gallery"));
    }
    folder.run("warplab completions csh").exits(2).says("bash");
    folder.run("warplab completions bash heat").exits(2).says("diffusion");
}
