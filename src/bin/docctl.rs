//! The same program as `docent`, under the name and with the defaults that scripts for docctl expect.

fn main() -> std::process::ExitCode {
    docent::main(docent::Persona::Docctl)
}
