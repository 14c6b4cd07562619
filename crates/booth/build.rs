//! Tells the linker where the native libraries will be, relative to the program.

fn main() {
    let origin = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos") => "@executable_path",
        _ => "$ORIGIN",
    };
    // The first suits `bin/` and `target/release/` alike. Test programs sit one folder deeper.
    println!("cargo::rustc-link-arg=-Wl,-rpath,{origin}/../lib/booth");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{origin}/../../lib/booth");
    println!("cargo::rerun-if-changed=build.rs");
}
