//! A file that belongs to a skill.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// A file of a skill: a script, a reference, an asset, or anything else in its folder. Cheap to clone.
///
/// ```
/// # use include_skill::Resource;
/// let script = Resource::new("scripts/boil.sh", "#!/bin/sh\n").executable(true);
/// assert_eq!((script.path(), script.text()), ("scripts/boil.sh", Some("#!/bin/sh\n")));
/// assert!(script.is_executable());
/// ```
#[derive(Clone)]
pub struct Resource {
    #[doc(hidden)]
    pub __stored: Stored,
    #[doc(hidden)]
    pub __executable: bool,
}

/// A path and its bytes.
#[derive(Clone)]
#[allow(missing_docs)]
pub enum Stored {
    Static(&'static str, &'static [u8]),
    Loaded(Arc<(String, Vec<u8>)>),
}

impl Resource {
    /// A file that is not executable. The path is checked when a skill is made of it.
    ///
    /// ```
    /// # use include_skill::Resource;
    /// assert_eq!(Resource::new("times.md", "3").path(), "times.md");
    /// ```
    pub fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            __stored: Stored::Loaded(Arc::new((path.into(), bytes.into()))),
            __executable: false,
        }
    }

    /// Sets the executable bit.
    ///
    /// ```
    /// # use include_skill::Resource;
    /// assert!(Resource::new("boil.sh", "").executable(true).is_executable());
    /// ```
    #[must_use]
    pub fn executable(mut self, executable: bool) -> Self {
        self.__executable = executable;
        self
    }

    fn parts(&self) -> (&str, &[u8], bool) {
        match &self.__stored {
            Stored::Static(path, bytes) => (path, bytes, self.__executable),
            Stored::Loaded(file) => (&file.0, &file.1, self.__executable),
        }
    }

    /// The path from the skill's folder, with `/` separators on every system.
    pub fn path(&self) -> &str {
        self.parts().0
    }

    /// The content, byte for byte.
    ///
    /// ```
    /// # use include_skill::Resource;
    /// assert_eq!(Resource::new("cup.bin", [0xff, 0]).bytes(), [0xff, 0]);
    /// ```
    pub fn bytes(&self) -> &[u8] {
        self.parts().1
    }

    /// The content, if it is UTF-8.
    ///
    /// ```
    /// # use include_skill::Resource;
    /// assert_eq!(Resource::new("times.md", "3").text(), Some("3"));
    /// assert_eq!(Resource::new("cup.bin", [0xff]).text(), None);
    /// ```
    pub fn text(&self) -> Option<&str> {
        std::str::from_utf8(self.bytes()).ok()
    }

    /// Whether the file is executable. On hosts with no such bit: whether it starts with `#!`.
    pub fn is_executable(&self) -> bool {
        self.__executable
    }
}

impl PartialEq for Resource {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for Resource {}

impl Hash for Resource {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.parts().hash(state);
    }
}

impl<P: Into<String>, B: Into<Vec<u8>>> From<(P, B)> for Resource {
    fn from((path, bytes): (P, B)) -> Self {
        Self::new(path, bytes)
    }
}

impl From<&Resource> for Resource {
    fn from(resource: &Resource) -> Self {
        resource.clone()
    }
}

impl fmt::Debug for Resource {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resource")
            .field("path", &self.path())
            .field("size", &self.bytes().len())
            .field("executable", &self.is_executable())
            .finish()
    }
}
