//! The `docent` program.

fn main() -> std::process::ExitCode {
    docent::main(docent::Persona::Docent)
}
