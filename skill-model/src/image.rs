use std::fmt;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A picture for a model to look at: PNG, JPEG, GIF or WebP. Clones share the bytes.
///
/// It serializes as a Base64 string.
///
/// ```
/// use include_skill_runtime::model::{Image, ImageError, Message};
///
/// let image = Image::new(*b"GIF89a\x01\0\x01\0\0\0\0;")?;
/// assert_eq!(image.media_type(), "image/gif");
/// let question = [Message::Image(image), Message::User("What is this?".into())];
///
/// assert_eq!(Image::new(*b"<svg/>"), Err(ImageError::UnknownFormat));
/// # Ok::<(), ImageError>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    media_type: &'static str,
    bytes: Arc<[u8]>,
}

/// Why some bytes cannot be an [`Image`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// The bytes are in none of the formats that providers read.
    #[error("the image is not a PNG, JPEG, GIF or WebP file")]
    UnknownFormat,
    /// There are more than [`Image::MAX_BYTES`].
    #[error("the image is larger than {} MiB", Image::MAX_BYTES >> 20)]
    TooLarge,
}

impl Image {
    /// The size of the largest image, 5 MiB.
    pub const MAX_BYTES: usize = 5 << 20;

    /// The image in a file's `bytes`. They give the format, since a file's name may be wrong and
    /// providers reject a wrong label.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Result<Self, ImageError> {
        let bytes = bytes.into();
        let media_type = match &bytes[..] {
            [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => "image/png",
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "image/gif",
            riff if riff.starts_with(b"RIFF") && riff.get(8..12) == Some(b"WEBP") => "image/webp",
            _ => return Err(ImageError::UnknownFormat),
        };
        if bytes.len() > Self::MAX_BYTES {
            return Err(ImageError::TooLarge);
        }
        let bytes = bytes.into();
        Ok(Self { media_type, bytes })
    }

    /// The format, such as `image/png`.
    pub fn media_type(&self) -> &'static str {
        self.media_type
    }

    /// The bytes of the file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// The image's bytes in Base64.
pub fn base64_of(image: &Image) -> String {
    BASE64_STANDARD.encode(&image.bytes)
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}, {} bytes)", self.media_type, self.bytes.len())
    }
}

impl Serialize for Image {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&base64_of(self))
    }
}

impl<'de> Deserialize<'de> for Image {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
        Self::new(bytes.map_err(de::Error::custom)?).map_err(de::Error::custom)
    }
}
