//! A vocabulary as a trie in three flat arrays, which are searched where they lie in the mapped file.

use std::collections::VecDeque;

const NO_TOKEN: u32 = u32::MAX;
pub(super) const ROOT: usize = 0;

/// Nodes are numbered level by level, so a node's children are neighbours, in the order of their bytes.
#[derive(Clone, Copy)]
pub(super) struct Trie<'a> {
    /// The byte that leads to each node.
    pub bytes: &'a [u8],
    /// Each node's first child; one more entry ends the last node's children.
    pub children: &'a [u32],
    /// The token that ends at each node.
    pub tokens: &'a [u32],
}

/// The arrays of a [`Trie`]. Of two equal pieces the later id wins, as in the `tokenizers` library.
pub(super) fn build(mut pieces: Vec<(&[u8], u32)>) -> (Vec<u8>, Vec<u32>, Vec<u32>) {
    pieces.sort_unstable();
    let (mut bytes, mut children, mut tokens) = (vec![0], Vec::new(), Vec::new());
    let mut waiting = VecDeque::from([(&pieces[..], 0)]);
    while let Some((below, depth)) = waiting.pop_front() {
        let (ending, longer) = below.split_at(below.partition_point(|(piece, _)| piece.len() == depth));
        tokens.push(ending.last().map_or(NO_TOKEN, |(_, id)| *id));
        children.push(bytes.len() as u32);
        for group in longer.chunk_by(|a, b| a.0[depth] == b.0[depth]) {
            bytes.push(group[0].0[depth]);
            waiting.push_back((group, depth + 1));
        }
    }
    children.push(bytes.len() as u32);
    (bytes, children, tokens)
}

impl Trie<'_> {
    fn child(&self, node: usize, byte: u8) -> Option<usize> {
        let (first, end) = (self.children[node] as usize, self.children[node + 1] as usize);
        self.bytes[first..end].binary_search(&byte).ok().map(|at| first + at)
    }

    pub fn descend(&self, text: &[u8]) -> Option<usize> {
        text.iter().try_fold(ROOT, |node, byte| self.child(node, *byte))
    }

    /// The length and id of every token that continues from `node` with a start of `text`, the shortest first.
    pub fn prefixes(&self, node: usize, text: &[u8]) -> impl Iterator<Item = (usize, u32)> {
        let path = text.iter().scan(node, |node, byte| {
            *node = self.child(*node, *byte)?;
            Some(self.tokens[*node])
        });
        (1..).zip(path).filter(|(_, token)| *token != NO_TOKEN)
    }
}
