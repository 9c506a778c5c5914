fn main() -> std::process::ExitCode {
    pinchbot::cli::main()
}
