//! What Linux says of a process's memory.

/// The most megabytes that have been resident. `process` is an id, or `self`.
pub fn peak(process: impl std::fmt::Display) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    kilobytes.trim().parse().ok().map(|kilobytes: f64| kilobytes * 1024.0 / 1e6)
}
