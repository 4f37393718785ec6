//! What a process that outlives the recorder still has in its environment leads to nobody else's file.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

/// A scene whose directory is fit for the library, which one in `/tmp` is not.
fn private_scene() -> Scene {
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(0o700));
    Scene(builder.tempdir_in(std::env::home_dir().unwrap()).unwrap())
}

/// Records an exchange after the shell has run `setting`, and returns the library that was preloaded.
fn library(scene: &Scene, setting: &str) -> PathBuf {
    let script = format!(
        "umask 022; unset XDG_CACHE_HOME XDG_RUNTIME_DIR LD_PRELOAD; {setting}
        maddump record -w out.pcap -- sh -c 'client 1; printf %s \"$LD_PRELOAD\"'"
    );
    let output = succeed(&mut scene.shell(&script));
    assert_eq!((text(&output.stderr), packets(&scene.out()).len()), ("", 2), "{setting}");
    text(&output.stdout).into()
}

#[test]
fn the_library_is_still_there_after_the_recorder_ends_or_is_killed() {
    for ending in ["true", "kill -KILL $PPID"] {
        let scene = Scene::new();
        let program = format!("bash -c 'export -p >environment; {ending}'");
        scene.recorder(&program).output().unwrap();
        let later = "source environment; client 1 && grep -qF \"$LD_PRELOAD\" /proc/self/maps";
        assert_eq!(text(&succeed(&mut scene.shell(later)).stderr), "");
    }
}

#[test]
fn the_next_owner_of_the_recorders_pid_gets_no_messages() {
    let scene = Scene::new();
    let save = "export -p | grep MADDUMP_RING | sed s,/proc/$PPID/,/proc/PID/, >ring";
    let send = "source <(sed s,/proc/PID/,/proc/$PPID/, ring); test -e $MADDUMP_RING && client 1";
    assert_eq!(scene.record(&format!("bash -c '{save}; {send}'")).len(), 2);
    fs::remove_file(scene.out()).unwrap();
    assert_eq!(scene.record(&format!("bash -c '{send}'")).len(), 0);
}

#[test]
fn the_library_goes_only_where_others_cannot_replace_it() {
    let scene = private_scene();
    let (home, elsewhere) = (scene.0.path().canonicalize().unwrap(), tempfile::tempdir().unwrap());
    symlink(&elsewhere, home.join("link")).unwrap();
    let folder = |setting: &str| {
        let path = library(&scene, &format!("export HOME=$PWD; {setting}"));
        path.parent().unwrap().strip_prefix(&home).unwrap().to_str().unwrap().to_owned()
    };
    assert_eq!(folder("export XDG_CACHE_HOME=$PWD/cache"), "cache/maddump");
    for unfit in ["'a b'", "a:b", "'$LIB'", "open/mine", "sticky/mine", "group/mine", "link"] {
        let setting = format!(
            "mkdir -p {unfit} open sticky group; chmod 777 open; chmod 1777 sticky; chmod 775 group
            export XDG_CACHE_HOME=$PWD/{unfit}"
        );
        assert_eq!(folder(&setting), ".cache/maddump", "{unfit}");
    }
    assert_eq!(elsewhere.path().read_dir().unwrap().count(), 0);
    assert_eq!(folder("chmod 775 .cache"), ".maddump");
    assert_eq!(folder("export HOME=$PWD/open XDG_RUNTIME_DIR=$PWD/run"), "run/maddump");
    assert!(library(&scene, "unset HOME").starts_with(home.parent().unwrap()));
}

#[test]
fn a_damaged_or_writable_library_is_replaced() {
    let scene = private_scene();
    let install = || library(&scene, "export XDG_CACHE_HOME=$PWD");
    let path = install();
    assert!(path.starts_with(scene.0.path().canonicalize().unwrap()));
    fs::write(&path, "cut short").unwrap();
    assert_eq!(install(), path);
    fs::set_permissions(&path, Permissions::from_mode(0o666)).unwrap();
    assert_eq!(install().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 1);
}

#[test]
fn a_limit_that_leaves_no_room_for_the_ring_is_an_error() {
    let scene = Scene::new();
    scene.record("true");
    let script = "ulimit -f 8; maddump record -w out.pcap -- client hello";
    let output = scene.shell(script).output().unwrap();
    assert!(!output.status.success() && output.stdout.is_empty(), "{output:?}");
    assert!(text(&output.stderr).contains("ulimit -f"), "{output:?}");
}
