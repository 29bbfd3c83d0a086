//! An install over the release's tree knows that tree by its manifest.

use std::fs;
use std::os::unix::fs::symlink;

use tempfile::TempDir;

use crate::{features, fixtures, mpimark};

#[test]
fn an_install_replaces_the_released_tree_and_has_all_its_paths() {
    let prefix = TempDir::new().unwrap();
    let place = |path: &str| {
        let path = prefix.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    };
    let manifest = fixtures::json("manifest.json");
    let installed = manifest["installed"].as_object().unwrap();
    for (path, target) in installed.iter().filter_map(|(path, mark)| Some((path, mark["link"].as_str()?))) {
        symlink(target, place(path)).unwrap();
    }
    // These are replaced only if their hashes in the manifest are understood.
    for path in
        ["share/mpimark/manifest.json", "share/mpimark/features.json", "share/man/man1/mpimark-list.1"]
    {
        fs::copy(fixtures::path(path.rsplit('/').next().unwrap()), place(path)).unwrap();
    }

    mpimark(&["install", prefix.path().to_str().unwrap()]);

    let read = |path| serde_json::from_slice::<serde_json::Value>(&fs::read(place(path)).unwrap()).unwrap();
    let features = features();
    assert_eq!(read("share/mpimark/features.json"), features);
    let now = read("share/mpimark/manifest.json");
    // The prober is installed only where it was built beside mpimark.
    for path in installed.keys().filter(|&path| path != "bin/mpimark-probe") {
        let is_wanted =
            path.split_once("/osu_").is_none_or(|(_, it)| features["benchmarks"][it]["enabled"] == true);
        let found = (place(path).symlink_metadata().is_ok(), now["installed"].get(path).is_some());
        assert_eq!(found, (is_wanted, is_wanted), "{path}");
    }
}
