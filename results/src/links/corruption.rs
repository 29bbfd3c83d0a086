//! Lays wrong data on as few culprits as possible. One wrong byte is proof, so it needs no retest.

use std::cmp::Reverse;

use super::Matrix;
use super::speeds::Side;

/// Corruption may come and go, so this many links accuse a side even if its others were right.
const ENOUGH: usize = 3;

/// The sides, each with the number of links that it explains, and the links that remain.
pub fn culprits(matrix: &Matrix) -> (Vec<(Side, usize)>, Vec<[usize; 2]>) {
    let hosts = matrix.hosts().len();
    let (mut measured, mut wrong) = (vec![0; 2 * hosts], vec![0; 2 * hosts]);
    for (from, to, link) in matrix.links() {
        let sender = Side { host: from, sends: true };
        for side in [sender, sender.facing(to)] {
            measured[side.index()] += 1;
            wrong[side.index()] += usize::from(link.wrong_data);
        }
    }
    let (mut sides, mut is_accused) = (Vec::new(), vec![false; 2 * hosts]);
    let open = |side: Side, is_accused: &[bool]| -> Vec<usize> {
        let is_wrong = |(from, to)| matrix.cell(from, to).is_some_and(|cell| cell.wrong_data);
        (0..hosts)
            .filter(|&peer| is_wrong(side.link(peer)) && !is_accused[side.facing(peer).index()])
            .collect()
    };
    loop {
        let is_culprit = |side: &Side| {
            let wrong = wrong[side.index()];
            wrong >= ENOUGH || (wrong >= 2 && wrong == measured[side.index()])
        };
        let worst = Side::all(hosts).filter(is_culprit).min_by_key(|side| Reverse(wrong[side.index()]));
        let Some(side) = worst else { break };
        for peer in open(side, &is_accused) {
            wrong[side.facing(peer).index()] -= 1;
            measured[side.facing(peer).index()] -= 1;
        }
        sides.push((side, std::mem::take(&mut wrong[side.index()])));
        is_accused[side.index()] = true;
    }
    let senders = Side::all(hosts).filter(|side| side.sends && wrong[side.index()] > 0);
    let links =
        senders.flat_map(|side| open(side, &is_accused).into_iter().map(move |peer| [side.host, peer]));
    (sides, links.collect())
}
