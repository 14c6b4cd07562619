//! Tells the linker what each system needs to know of the program, and words its version.

use std::env;

use embed_manifest::{embed_manifest, new_manifest};

fn main() {
    match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // It makes UTF-8 the program's code page, without which the native libraries cannot open a Chinese path.
        Ok("windows") => embed_manifest(new_manifest("booth")).expect("cannot write the manifest"),
        Ok("macos") => find_libraries_from("@executable_path"),
        _ => find_libraries_from("$ORIGIN"),
    }

    // libopus guards its stack, and Debian's MinGW keeps the code for that in a library of its own.
    if env::var("TARGET").is_ok_and(|target| target.ends_with("windows-gnu")) {
        for library in [":libssp.a", "msvcrt", "advapi32", "kernel32"] {
            println!("cargo::rustc-link-arg=-l{library}");
        }
    }

    // scripts/package gives the commit. Asking git here would compile the program again after every commit.
    let build = ["BOOTH_COMMIT", "TARGET"].map(|name| env::var(name).unwrap_or_default()).join(" ");
    println!("cargo::rustc-env=BOOTH_VERSION={} ({})", env!("CARGO_PKG_VERSION"), build.trim());
    println!("cargo::rerun-if-env-changed=BOOTH_COMMIT");
    println!("cargo::rerun-if-changed=build.rs");
}

/// The first path suits `bin/` and `target/release/` alike. Test programs sit one folder deeper.
fn find_libraries_from(origin: &str) {
    println!("cargo::rustc-link-arg=-Wl,-rpath,{origin}/../lib/booth");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{origin}/../../lib/booth");
}
