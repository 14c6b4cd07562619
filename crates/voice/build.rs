//! Tells the linker where sherpa-onnx is, and this crate's test programs too.

fn main() {
    let folder = std::env::var("SHERPA_ONNX_LIB_DIR").expect("build inside the checkout, whose .cargo folder sets it");
    println!("cargo::rustc-link-search=native={folder}");
    if std::env::var_os("CARGO_CFG_UNIX").is_some() {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    }
    println!("cargo::rerun-if-env-changed=SHERPA_ONNX_LIB_DIR");
}
