//! A page's pixels.

/// Shades of grey, row by row from the top.
pub(crate) struct Picture {
    pub width: usize,
    pub pixels: Vec<u8>,
    /// Pixels to a point.
    pub scale: f64,
}

impl Picture {
    pub fn height(&self) -> usize {
        self.pixels.len() / self.width.max(1)
    }

    pub fn is_blank(&self) -> bool {
        self.pixels.iter().all(|pixel| *pixel == self.pixels[0])
    }

    /// Turned clockwise by a quarter.
    pub fn turned(&self) -> Picture {
        let mut pixels = Vec::with_capacity(self.pixels.len());
        for column in 0..self.width {
            pixels.extend(self.pixels[column..].iter().step_by(self.width).rev());
        }
        Picture { width: self.height(), pixels, scale: self.scale }
    }

    /// As a file in Netpbm's format for grey pictures.
    pub fn to_pgm(&self) -> Vec<u8> {
        [format!("P5\n{} {}\n255\n", self.width, self.height()).as_bytes(), &self.pixels].concat()
    }
}
