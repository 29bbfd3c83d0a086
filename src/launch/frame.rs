//! Carries records through a launcher's output, in short lines that can be put together again.
//!
//! A launcher passes output on in pieces of any length. It may label each piece, end it with a newline, and
//! put another rank's piece after it. So a record travels in frames of one length: `{`, digits and `}`. Each
//! holds its sender, its number among that sender's frames, a part of the record and a checksum.
//!
//! The digits are signs that labels do not use, so a reader drops labels and line ends wherever they land.
//! It also takes out whole frames that land in another. One other interruption in a frame is undone by trying
//! each place for it against the checksum.

use std::collections::HashMap;

const DIGITS: &[u8; 16] = b"!#$%()*+/;=?^`|~";
const PAYLOAD: usize = 104;
/// The digits of a frame, two for each byte of sender, number, payload and checksum.
const WIDTH: usize = 2 * (8 + 4 + PAYLOAD + 4);
/// How much may come between the two parts of an interrupted frame, not counting whole frames.
const MOST_PENDING: usize = 64 * WIDTH;

/// Turns one sender's records into frames.
pub struct Encoder {
    sender: u64,
    next: u32,
}

impl Encoder {
    pub fn new(sender: u64) -> Self {
        Self { sender, next: 0 }
    }

    /// The lines for a record, which must not hold a newline itself.
    pub fn encode(&mut self, record: &str) -> String {
        let text = format!("{record}\n");
        text.as_bytes().chunks(PAYLOAD).flat_map(|part| self.line(part)).map(char::from).collect()
    }

    /// The line for a part of a record that fits one frame.
    pub fn line(&mut self, part: &[u8]) -> [u8; WIDTH + 3] {
        let mut bytes = [b'\n'; WIDTH / 2];
        let (checked, checksum) = bytes.split_at_mut(WIDTH / 2 - 4);
        let contents = self.sender.to_be_bytes().into_iter().chain(self.next.to_be_bytes());
        checked.iter_mut().zip(contents.chain(part.iter().copied())).for_each(|(byte, own)| *byte = own);
        checksum.copy_from_slice(&crc32fast::hash(checked).to_be_bytes());
        self.next = self.next.wrapping_add(1);

        let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|it| DIGITS[usize::from(it)]);
        let mut line = [b'{'; WIDTH + 3];
        line[1..].iter_mut().zip(digits.chain(*b"}\n")).for_each(|(sign, own)| *sign = own);
        line
    }
}

struct Frame {
    sender: u64,
    number: u32,
    payload: Vec<u8>,
}

impl Frame {
    fn decode(digits: &[u8]) -> Option<Self> {
        let bytes: Vec<u8> = digits.chunks_exact(2).map(|pair| pair[0] << 4 | pair[1]).collect();
        let (bytes, checksum) = bytes.split_last_chunk()?;
        let (sender, rest) = bytes.split_first_chunk()?;
        let (number, payload) = rest.split_first_chunk()?;
        (crc32fast::hash(bytes) == u32::from_be_bytes(*checksum)).then(|| Self {
            sender: u64::from_be_bytes(*sender),
            number: u32::from_be_bytes(*number),
            payload: payload.into(),
        })
    }

    /// The frame that begins as `head` does and ends as `tail` does. Either may run on into other text.
    fn splice(head: &[u8], tail: &[u8]) -> Option<Self> {
        (WIDTH.saturating_sub(tail.len())..=head.len().min(WIDTH))
            .find_map(|cut| Self::decode(&[&head[..cut], &tail[tail.len() + cut - WIDTH..]].concat()))
    }
}

/// Whether a line holds a part of a frame, and so is of no use to a reader.
pub fn is_in(line: &str) -> bool {
    line.as_bytes().split(|byte| !DIGITS.contains(byte)).any(|run| run.len() >= 16)
}

/// A sender's frame is missing, though a later one has come.
#[derive(Debug, PartialEq)]
pub struct Gap;

/// What has come from one sender.
#[derive(Default)]
struct Stream {
    next: u32,
    record: Vec<u8>,
}

/// Finds the records of all senders in a launcher's output.
#[derive(Default)]
pub struct Decoder {
    /// The braces, and the values of the digits, that have not been part of a whole frame.
    pending: Vec<u8>,
    streams: HashMap<u64, Stream>,
}

impl Decoder {
    /// The records that this line completes.
    pub fn decode(&mut self, line: &str) -> Result<Vec<Vec<u8>>, Gap> {
        let mut records = Vec::new();
        for frame in self.frames(line) {
            let stream = self.streams.entry(frame.sender).or_default();
            match frame.number.wrapping_sub(stream.next).cast_signed() {
                // Frames that begin alike let a tail be spliced twice.
                ..0 => continue,
                0 => stream.next = stream.next.wrapping_add(1),
                1.. => return Err(Gap),
            }
            stream.record.extend(frame.payload.iter().take_while(|&&byte| byte != b'\n'));
            if frame.payload.ends_with(b"\n") {
                records.push(std::mem::take(&mut stream.record));
            }
        }
        Ok(records)
    }

    fn frames(&mut self, line: &str) -> Vec<Frame> {
        let mut frames = Vec::new();
        for byte in line.bytes() {
            match byte {
                b'{' => self.pending.push(byte),
                b'}' => frames.extend(self.close()),
                _ => self.pending.extend(DIGITS.iter().position(|&digit| digit == byte).map(|it| it as u8)),
            }
            if self.pending.len() > 2 * MOST_PENDING {
                self.pending.drain(..MOST_PENDING);
            }
        }
        frames
    }

    /// The frames that a closing brace completes.
    fn close(&mut self) -> Vec<Frame> {
        let is_brace = |byte: &u8| matches!(byte, b'{' | b'}');
        let tail = self.pending.rsplit(is_brace).next().unwrap_or_default();
        if tail.len() == WIDTH
            && let Some(before) = self.pending[..self.pending.len() - WIDTH].strip_suffix(b"{")
            && let Some(whole) = Frame::decode(tail)
        {
            self.pending.truncate(before.len());
            return vec![whole];
        }
        let heads =
            self.pending.split(|&byte| byte == b'{').skip(1).filter_map(|it| it.split(is_brace).next());
        let frames = heads.filter_map(|head| Frame::splice(head, tail)).collect();
        self.pending.push(b'}');
        frames
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// What Hydra, Slurm, PALS and both Open MPIs put before a rank's output. `#` is the rank.
    const LABELS: [&str; 7] =
        ["", "[#] ", "#: ", "nid_01.site #: ", "[1,#]<stdout>:", "[prterun-n1-7@1,#]<stdout>: ", "rank#"];

    fn decode(output: &str) -> Result<Vec<String>, Gap> {
        let mut decoder = Decoder::default();
        let records: Vec<_> = output.lines().map(|line| decoder.decode(line)).collect::<Result<_, _>>()?;
        Ok(records.concat().into_iter().map(|record| String::from_utf8(record).unwrap()).collect())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 48,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn records_survive_labels_cuts_and_interleaving(
            texts in vec(vec("[ -~é{}]{0,400}", 1..5), 1..5),
            turns in vec((0..12usize, WIDTH + 3..900), 1..30),
            line_limit in prop_oneof![1..20usize, 20..1100usize],
            label in prop::sample::select(&LABELS[..]),
            after_cut in prop::sample::select(&["", "\n", "\r\n"][..]),
            after_turn in prop::sample::select(&["", "\n", "a/b (c) = d!", "\n{\"noise\": {}}\n"][..]),
        ) {
            let record = |rank: usize, text: &String| format!("{rank}{text}");
            let mut unsent: Vec<String> = texts.iter().enumerate().map(|(rank, texts)| {
                let mut encoder = Encoder::new(rank as u64);
                texts.iter().map(|text| encoder.encode(&record(rank, text))).collect()
            }).collect();

            let mut output = String::new();
            for &(turn, length) in turns.iter().cycle() {
                let waiting: Vec<usize> = (0..texts.len()).filter(|&rank| !unsent[rank].is_empty()).collect();
                let Some(&rank) = waiting.get(turn % waiting.len().max(1)) else { break };
                let length = length.min(unsent[rank].len());
                for line in unsent[rank].drain(..length).as_str().split_inclusive('\n') {
                    for piece in line.as_bytes().chunks(line_limit) {
                        output += &(label.replace('#', &rank.to_string()) + str::from_utf8(piece).unwrap() + after_cut);
                    }
                }
                output += after_turn;
            }

            let received = decode(&(output + "\n")).unwrap();
            for (rank, texts) in texts.iter().enumerate() {
                let own = received.iter().filter(|record| record.starts_with(&rank.to_string()));
                let sent: Vec<String> = texts.iter().map(|text| record(rank, text)).collect();
                prop_assert_eq!(own.cloned().collect::<Vec<_>>(), sent);
            }
        }
    }

    #[test]
    fn a_frame_survives_another_landing_anywhere_in_it() {
        let (outer, inner) = (Encoder::new(1).encode("outer"), Encoder::new(2).encode("inner"));
        for cut in 0..outer.len() {
            let mut records = decode(&format!("0: {}1: {inner}0: {}", &outer[..cut], &outer[cut..])).unwrap();
            records.sort();
            assert_eq!(records, ["inner", "outer"], "cut at {cut}");
        }
    }

    #[test]
    fn a_frame_survives_a_label_that_looks_like_a_part_of_it() {
        let line = Encoder::new(1).encode("record");
        for cut in 0..line.len() {
            let records = decode(&format!("{{(0)}}|{}{{(0)}}|{}", &line[..cut], &line[cut..])).unwrap();
            assert_eq!(records, ["record"], "cut at {cut}");
        }
    }

    #[test]
    fn a_damaged_frame_is_a_gap_and_never_a_wrong_record() {
        let lines = Encoder::new(1).encode(&"x".repeat(2 * PAYLOAD));
        for at in 1..=WIDTH {
            let other = if &lines[at..=at] == "!" { "#" } else { "!" };
            assert_eq!(decode(&[&lines[..at], other, &lines[at + 1..]].concat()), Err(Gap));
        }
    }
}
