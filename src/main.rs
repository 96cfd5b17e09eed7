//! The `whytest` program.

fn main() -> std::process::ExitCode {
    whytest::main()
}
