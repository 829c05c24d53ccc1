use super::*;

fn started(path: &Path) -> Output {
    let mut output = Output::create(path).unwrap();
    output.write_all(b"new").unwrap();
    output.flush().unwrap();
    output
}

fn folder_with_old_file() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "old").unwrap();
    (folder, path)
}

#[track_caller]
fn assert_alone(path: &Path, content: &str) {
    assert_eq!(fs::read_to_string(path).unwrap(), content);
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn the_old_file_stays_until_the_commit() {
    let (_folder, path) = folder_with_old_file();
    let output = started(&path);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    output.commit().unwrap();
    assert_alone(&path, "new");
}

#[test]
fn a_dropped_output_leaves_no_trace() {
    let (_folder, path) = folder_with_old_file();
    drop(started(&path));
    assert_alone(&path, "old");
}

#[test]
fn a_discarded_output_leaves_no_trace_and_cannot_be_committed() {
    static REGISTRY: Registry = Mutex::new(Vec::new());
    let (_folder, path) = folder_with_old_file();
    let output = Output::create_in(&path, &REGISTRY).unwrap();
    discard(&REGISTRY);
    assert_alone(&path, "old");
    assert!(output.commit().is_err());
    assert_alone(&path, "old");
}

#[test]
fn a_bad_target_fails_before_any_work() {
    let folder = tempfile::tempdir().unwrap();
    let error = |name| Output::create(folder.path().join(name)).unwrap_err().to_string();
    assert!(error("missing/out.png").ends_with("missing does not exist; create it first"));
    assert!(error(".").contains("it is a folder"));
    assert!(error("new/").contains("it is a folder"));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    use super::*;

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn a_new_file_gets_the_usual_permissions_and_an_old_one_keeps_its_own() {
        let (folder, old) = folder_with_old_file();
        let new = folder.path().join("new");
        started(&new).commit().unwrap();
        assert_eq!(mode(&new), mode(&old));
        fs::set_permissions(&old, fs::Permissions::from_mode(0o640)).unwrap();
        started(&old).commit().unwrap();
        assert_eq!(mode(&old), 0o640);
    }

    #[test]
    fn a_link_is_written_through_even_if_it_dangles() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        symlink("real", &link).unwrap();
        started(&link).commit().unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(folder.path().join("real")).unwrap(), b"new");
    }

    #[test]
    fn a_fifo_gets_the_bytes_and_stays_a_fifo() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("fifo");
        assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
        let output = started(&path);
        std::thread::scope(|scope| {
            scope.spawn(|| output.commit().unwrap());
            assert_eq!(fs::read(&path).unwrap(), b"new");
        });
        assert!(fs::metadata(&path).unwrap().file_type().is_fifo());
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_disk_is_an_error_that_names_the_file() {
        let mut output = Output::create("/dev/full").unwrap();
        assert!(matches!(output.destination, Destination::Stream));
        output.write_all(b"new").unwrap();
        assert!(output.commit().unwrap_err().to_string().starts_with("cannot write /dev/full: No space left"));
    }
}
