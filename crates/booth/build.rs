//! Tells the linker where the native libraries will be, relative to the program, and words its version.

use std::env;

fn main() {
    let origin = match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos") => "@executable_path",
        _ => "$ORIGIN",
    };
    // The first suits `bin/` and `target/release/` alike. Test programs sit one folder deeper.
    println!("cargo::rustc-link-arg=-Wl,-rpath,{origin}/../lib/booth");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{origin}/../../lib/booth");

    // scripts/package gives the commit. Asking git here would compile the program again after every commit.
    let build = ["BOOTH_COMMIT", "TARGET"].map(|name| env::var(name).unwrap_or_default()).join(" ");
    println!("cargo::rustc-env=BOOTH_VERSION={} ({})", env!("CARGO_PKG_VERSION"), build.trim());
    println!("cargo::rerun-if-env-changed=BOOTH_COMMIT");
    println!("cargo::rerun-if-changed=build.rs");
}
