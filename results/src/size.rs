//! A number of bytes, as people type it.

/// `4096`, `4K`, `4KiB` or `2^12`. The caller sets the limit.
pub fn parse_size(text: &str) -> Result<u128, String> {
    let lower = text.trim().to_ascii_lowercase();
    let (digits, suffix) = lower.split_at(lower.find(|c: char| !c.is_ascii_digit()).unwrap_or(lower.len()));
    let size = digits.parse::<u128>().ok().and_then(|base| match suffix.strip_prefix('^') {
        Some(power) => Some(base.saturating_pow(power.parse().ok()?)),
        None => {
            let prefix =
                ["bytes", "ib", "b"].iter().find_map(|end| suffix.strip_suffix(end)).unwrap_or(suffix);
            let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix)?;
            Some(base.saturating_mul(1 << (10 * power)))
        }
    });
    size.ok_or_else(|| format!("{text:?} is not a size such as 4096, 4K, 1M, 2G or 2^12"))
}
