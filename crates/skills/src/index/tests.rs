use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use crate::testing::{Shelf, found, ids};
use crate::{Library, LibrarySettings, Search};

fn cache_files(shelf: &Shelf) -> Vec<PathBuf> {
    let roots = fs::read_dir(shelf.path("cache/skills")).unwrap();
    roots.flat_map(|root| fs::read_dir(root.unwrap().path()).unwrap()).map(|file| file.unwrap().path()).collect()
}

#[test]
fn any_run_of_changes_ranks_like_a_fresh_index() {
    const WORDS: [&str; 8] = ["red", "green", "blue", "salt", "oak", "elm", "fig", "yew"];
    let mut rng = fastrand::Rng::with_seed(3);
    let shelf = Shelf::new();
    for step in 0..150 {
        let id = format!("group{}/skill{}", rng.u8(..3), rng.u8(..14));
        let mut text = |words| (0..words).map(|_| WORDS[rng.usize(..8)]).collect::<Vec<_>>().join(" ");
        let (description, body, query) = (text(3), text(9), text(2));
        let folder = shelf.path(&format!("root/{id}"));
        match rng.u8(..12) {
            0 => drop(fs::remove_dir_all(folder)),
            1 => drop(fs::rename(folder, shelf.path(&format!("root/moved{step}")))),
            2 => shelf.write(&format!("root/{id}/SKILL.md"), "no frontmatter"),
            _ => shelf.add(&id, &description, &body),
        }
        let scores = |library: Library| -> Vec<_> {
            let hits = library.search_with(&Search::new(&query, 100, None)).hits;
            hits.iter().map(|hit| (hit.skill.id.clone(), hit.skill.description.clone(), hit.score)).collect()
        };
        let cached = shelf.open();
        assert!(cached.indexes[0].segments.len() <= 17, "segments pile up");
        let fresh = Library::open(&LibrarySettings { cache: None, ..shelf.settings() }, None);
        assert_eq!(scores(cached), scores(fresh), "step {step}");
    }
}

#[test]
fn an_edit_is_seen_though_its_size_and_mtime_are_as_before() {
    let shelf = Shelf::new();
    let description_after = |description, second| {
        shelf.add("a", description, "");
        shelf.backdate("a", second);
        // A file that has only just changed is read anyway.
        std::thread::sleep(std::time::Duration::from_millis(40));
        shelf.open().skills()[0].description.clone()
    };
    assert_eq!(description_after("one", 1000), "one");
    assert_eq!(description_after("two", 1000), "two");
}

#[test]
fn an_edit_indexes_only_that_skill_and_a_touch_none() {
    let shelf = Shelf::new();
    (0..20).for_each(|number| shelf.add(&format!("s{number}"), "plain", ""));
    let rows = || -> Vec<_> { shelf.open().indexes[0].segments.iter().map(|own| own.whole.keys().len()).collect() };
    assert_eq!(rows(), [20]);
    shelf.backdate("s3", 1000);
    assert_eq!(rows(), [20]);
    shelf.add("s7", "walrus", "");
    assert_eq!(rows(), [20, 1]);
}

#[test]
fn every_kind_of_damage_to_the_cache_is_mended() {
    let shelf = Shelf::new();
    shelf.add("a", "walrus", "tusk");
    shelf.add("b", "heron", "beak");
    shelf.open();
    let mut rng = fastrand::Rng::with_seed(5);
    for round in 0..45 {
        let files = cache_files(&shelf);
        let path = &files[rng.usize(..files.len())];
        let mut bytes = fs::read(path).unwrap();
        let at = rng.usize(..bytes.len().max(1));
        match (round % 3, bytes.get_mut(at)) {
            (0, Some(byte)) => *byte ^= 0x10,
            _ => bytes.truncate(at),
        }
        if round % 3 == 2 { fs::remove_file(path) } else { fs::write(path, bytes) }.unwrap();
        let library = shelf.open();
        assert_eq!((found(&library, "tusk"), found(&library, "heron")), (vec!["a".into()], vec!["b".into()]));
    }
}

#[test]
fn past_the_deadline_it_answers_from_what_it_has_and_catches_up_later() {
    let shelf = Shelf::new();
    shelf.add("a", "walrus", "");
    shelf.open();
    shelf.add("a", "narwhal", "");
    shelf.add("b", "heron", "");
    let late = Library::open(&shelf.settings(), Some(Instant::now()));
    assert_eq!(found(&late, "walrus heron"), ["a"]);
    let library = shelf.open();
    assert_eq!(found(&library, "walrus heron"), ["b"]);
}

#[test]
fn dot_folders_and_nested_skills_are_found_but_not_git_or_node_modules() {
    let shelf = Shelf::new();
    for id in [".claude/skills/a", "b", "b/assets/c", ".git/d", "b/node_modules/e"] {
        shelf.add(id, "text", "");
    }
    assert_eq!(ids(&shelf.open()), [".claude/skills/a", "b", "b/assets/c"]);
}

#[test]
fn a_root_that_is_itself_a_skill_lends_it_its_name() {
    let shelf = Shelf::new();
    shelf.write("root/SKILL.md", "---\nname: solo\ndescription: text\n---\n");
    let library = shelf.open();
    assert_eq!((ids(&library), library.skills()[0].path()), (vec!["root"], shelf.path("root/SKILL.md")));
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_each_file_is_loaded_once() {
    let shelf = Shelf::new();
    let link = |target: &str, name: &str| {
        fs::create_dir_all(shelf.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(shelf.path(target), shelf.path(name)).unwrap();
    };
    shelf.add("z/real", "text", "");
    for name in ["away/folder/SKILL.md", "away/file.md", "away/unlinked/SKILL.md"] {
        shelf.write(name, "---\nname: away\ndescription: text\n---\n");
    }
    link("root/z/real", "root/alias");
    link("root/z/real/SKILL.md", "root/copy/SKILL.md");
    link("away/folder", "root/folder");
    link("away/file.md", "root/file/SKILL.md");
    link("root/z", "root/z/real/loop");
    link("", "root/up");
    link("root/self", "root/self");
    link("later", "root/later");
    assert_eq!(ids(&shelf.open()), ["file", "folder", "z/real"]);

    shelf.write("later/SKILL.md", "---\nname: later\ndescription: text\n---\n");
    let twice = LibrarySettings { roots: vec![shelf.path("root"), shelf.path("root/z")], ..shelf.settings() };
    assert_eq!(ids(&Library::open(&twice, None)), ["file", "folder", "later", "z/real"]);
}

#[cfg(unix)]
#[test]
fn only_files_inside_a_skills_folder_can_be_read() {
    let shelf = Shelf::new();
    shelf.add("a", "text", "");
    for name in ["root/a/docs/guide.md", "root/a/.env", "root/secret"] {
        shelf.write(name, name);
    }
    for (target, name) in [("../secret", "out"), ("..", "up"), ("docs/guide.md", "in"), (".env", "env")] {
        std::os::unix::fs::symlink(target, shelf.path("root/a").join(name)).unwrap();
    }
    let library = shelf.open();
    let skill = library.get("a").unwrap();
    assert_eq!(skill.files(), ["docs/guide.md", "in"]);
    assert_eq!(skill.read_file("in").unwrap(), b"root/a/docs/guide.md");
    let absolute = shelf.path("root/secret");
    for name in
        ["../secret", "docs/../../secret", "out", "up/secret", ".env", "env", "docs", absolute.to_str().unwrap()]
    {
        assert!(skill.read_file(name).is_err(), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn what_has_long_been_unused_leaves_the_cache() {
    let shelf = Shelf::new();
    let age = |path: PathBuf| fs::File::open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    shelf.write("cache/skills/gone/catalog", "");
    age(shelf.path("cache/skills/gone"));
    shelf.add("a", "walrus", "");
    shelf.open();
    cache_files(&shelf).into_iter().for_each(age);
    shelf.add("a", "narwhal", "");
    assert_eq!(found(&shelf.open(), "narwhal"), ["a"]);
    assert_eq!(cache_files(&shelf).len(), 2, "the catalog and one segment");
}
