//! A compiler's command line, sorted by the stage that each flag is for.

use std::path::{Path, PathBuf};

use super::environment::absolute;

/// Where a flag goes.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Preprocess,
    Link,
    Both,
}

/// Flags whose value may be the next word, and whether that value is a folder.
const WITH_VALUE: [(&str, Stage, bool); 13] = [
    ("-I", Stage::Preprocess, true),
    ("-isystem", Stage::Preprocess, true),
    ("-idirafter", Stage::Preprocess, true),
    ("-iquote", Stage::Preprocess, true),
    ("-imacros", Stage::Preprocess, false),
    ("-include", Stage::Preprocess, false),
    ("-D", Stage::Preprocess, false),
    ("-U", Stage::Preprocess, false),
    ("-L", Stage::Link, true),
    ("-l", Stage::Link, false),
    ("-u", Stage::Link, false),
    ("-z", Stage::Link, false),
    ("-B", Stage::Both, true),
];

#[derive(Clone, Debug, PartialEq)]
enum LinkItem {
    /// A word for the compiler driver: `-lmpi`, `/opt/libmpi.a`, `-pthread`.
    Driver(String),
    /// A word that was inside `-Wl,` or after `-Xlinker`.
    Linker(String),
}

/// Every list keeps the order of the command line, and each flag is joined with its value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Flags {
    pub(super) preprocess: Vec<String>,
    /// Flags such as `-pthread`, which both compiling and linking get.
    pub(super) general: Vec<String>,
    link: Vec<LinkItem>,
    run_paths: Vec<String>,
}

impl Flags {
    pub(super) fn parse(words: impl IntoIterator<Item = String>) -> Self {
        let mut flags = Self::default();
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            if word == "-Xlinker" {
                words.next().into_iter().for_each(|word| flags.push_linker_word(&word));
            } else if let Some(list) = word.strip_prefix("-Wl,") {
                list.split(',').for_each(|word| flags.push_linker_word(word));
            } else if let Some(list) = word.strip_prefix("-Wp,-D").filter(|list| !list.contains(',')) {
                flags.push(Stage::Preprocess, format!("-D{list}"));
            } else if let Some(&(flag, stage, is_folder)) =
                WITH_VALUE.iter().find(|it| word.starts_with(it.0))
            {
                let attached = Some(word[flag.len()..].to_owned()).filter(|value| !value.is_empty());
                let Some(value) = attached.or_else(|| words.next()) else { break };
                let value = if is_folder { absolute(value).display().to_string() } else { value };
                flags.push(stage, format!("{flag}{value}"));
            } else if word == "--sysroot" {
                words.next().into_iter().for_each(|root| flags.push(Stage::Both, format!("{word}={root}")));
            } else if word.starts_with('-') {
                flags.push(Stage::Both, word);
            } else {
                flags.push(Stage::Link, word);
            }
        }
        flags
    }

    pub(super) fn extend(&mut self, later: Self) {
        self.preprocess.extend(later.preprocess);
        self.general.extend(later.general);
        self.link.extend(later.link);
        self.run_paths.extend(later.run_paths);
    }

    fn push(&mut self, stage: Stage, flag: String) {
        match stage {
            Stage::Preprocess => return self.preprocess.push(flag),
            Stage::Both => self.general.push(flag.clone()),
            Stage::Link => {}
        }
        self.link.push(LinkItem::Driver(flag));
    }

    /// Takes run paths out, whichever way they are spelled.
    fn push_linker_word(&mut self, word: &str) {
        let announces_run_path = |item: &mut LinkItem| matches!(item, LinkItem::Linker(flag) if ["-rpath", "--rpath", "-R"].contains(&flag.as_str()));
        let attached = word.strip_prefix("-rpath=").or(word.strip_prefix("--rpath="));
        match attached.or_else(|| self.link.pop_if(announces_run_path).map(|_| word)) {
            Some(folders) => self.run_paths.extend(folders.split(':').map(String::from)),
            None => self.link.push(LinkItem::Linker(word.into())),
        }
    }

    pub(super) fn include_folders(&self) -> Vec<PathBuf> {
        let folders = |flag| self.preprocess.iter().filter_map(move |word| word.strip_prefix(flag));
        ["-I", "-isystem", "-idirafter"].into_iter().flat_map(folders).map(PathBuf::from).collect()
    }

    /// The `-L` folders, and those of libraries given by path.
    pub(super) fn library_folders(&self) -> Vec<&Path> {
        let folders = self.link_words().filter_map(|word| match word.strip_prefix("-L") {
            Some(folder) => Some(Path::new(folder)),
            None => Path::new(word).parent().filter(|_| word.starts_with('/') && word.contains(".so")),
        });
        folders.collect()
    }

    pub(super) fn links_mpi(&self) -> bool {
        self.link_words().any(|word| word.starts_with("-lmpi") || word.contains("/libmpi"))
    }

    /// The mpi.h that these flags lead to, unless that is left to the compiler's own path.
    pub(super) fn header(&self) -> Option<PathBuf> {
        self.include_folders().iter().find_map(|folder| folder.join("mpi.h").canonicalize().ok())
    }

    fn link_words(&self) -> impl Iterator<Item = &str> {
        self.link.iter().map(|(LinkItem::Driver(word) | LinkItem::Linker(word))| word.as_str())
    }

    /// The flags for linking. Without `run_path`, its folders serve the link alone.
    pub(super) fn link(&self, run_path: bool) -> Vec<String> {
        let for_linker = |word: &str| match word.contains(',') {
            true => vec!["-Xlinker".to_owned(), word.to_owned()],
            false => vec![format!("-Wl,{word}")],
        };
        // rustc links with --as-needed, which would drop a library that MPI only looks for at run time.
        let mut words = for_linker("--no-as-needed");
        for item in &self.link {
            match item {
                LinkItem::Driver(word) => words.push(word.clone()),
                LinkItem::Linker(word) => words.extend(for_linker(word)),
            }
        }
        let ours = self.library_folders().into_iter().filter(|folder| folder.is_dir() && !is_system(folder));
        let mut seen = Vec::new();
        for folder in self.run_paths.iter().map(Path::new).chain(ours) {
            if !folder.as_os_str().is_empty() && !seen.contains(&folder) {
                seen.push(folder);
                let flag = if run_path { "-rpath" } else { "-rpath-link" };
                words.extend(for_linker(&format!("{flag}={}", folder.display())));
            }
        }
        words
    }
}

/// Whether the loader searches the folder anyway: `/lib`, `/usr/lib64`, `/usr/lib/x86_64-linux-gnu`.
fn is_system(folder: &Path) -> bool {
    let is_multiarch = folder.file_name().is_some_and(|name| name.to_string_lossy().contains("-linux-"));
    let base = folder.parent().filter(|_| is_multiarch).unwrap_or(folder);
    ["/lib", "/lib64", "/usr/lib", "/usr/lib64"].iter().any(|system| base == Path::new(system))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn parse(line: &str) -> Flags {
        Flags::parse(line.split_whitespace().map(String::from))
    }

    #[test]
    fn every_spelling_of_a_run_path_is_one() {
        for line in ["-Wl,-rpath,/d", "-Wl,-rpath -Wl,/d", "-Xlinker -rpath -Xlinker /d", "-Wl,-rpath=/d:/d"]
        {
            assert_eq!(parse(line).link(true)[1..], ["-Wl,-rpath=/d"], "{line}");
            assert_eq!(parse(line).link(false)[1..], ["-Wl,-rpath-link=/d"], "{line}");
        }
        assert_eq!(parse("-Wl,-rpath-link,/d").link(true)[1..], ["-Wl,-rpath-link", "-Wl,/d"]);
    }

    #[test]
    fn a_library_folder_joins_the_run_path_unless_the_loader_knows_it() {
        assert_eq!(parse("-L /usr -L/usr/lib").link(true)[1..], ["-L/usr", "-L/usr/lib", "-Wl,-rpath=/usr"]);
        assert!(is_system(Path::new("/usr/lib/x86_64-linux-gnu")) && !is_system(Path::new("/usr/lib/mpich")));
    }

    #[test]
    fn any_line_keeps_its_order_and_its_stages() {
        // A piece of a line, and what preprocessing and linking get of it.
        let pieces = [
            ("-I /i", "-I/i", ""),
            ("-isystem /s", "-isystem/s", ""),
            ("-D A=1", "-DA=1", ""),
            ("-l m", "", "-lm"),
            ("/x/libmpi.a", "", "/x/libmpi.a"),
            ("-pthread", "", "-pthread"),
            ("-Wl,-z,now", "", "-Wl,-z -Wl,now"),
            ("-Xlinker a,b", "", "-Xlinker a,b"),
        ];
        let mut random = Random(5);
        for _ in 0..500 {
            let chosen: Vec<_> = (0..random.below(12)).map(|_| random.pick(&pieces)).collect();
            let words = |part: fn(&(&'static str, &'static str, &'static str)) -> &'static str| {
                chosen.iter().flat_map(|piece| part(piece).split_whitespace()).collect::<Vec<_>>()
            };
            let cut_short = random.pick(&["", "-I", "-Xlinker", "-l"]);
            let flags = parse(&format!("{} {cut_short}", words(|piece| piece.0).join(" ")));
            assert_eq!(flags.preprocess, words(|piece| piece.1));
            assert_eq!(flags.link(true)[1..], words(|piece| piece.2));
        }
    }
}
