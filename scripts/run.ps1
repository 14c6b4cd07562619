<#
.SYNOPSIS
Builds booth on Windows and runs it with the given arguments, or as `booth serve` with none.
#>
$ErrorActionPreference = 'Stop'
$root = Split-Path -Parent $PSScriptRoot
$target = Join-Path $root 'target'
$lib = Join-Path $target 'lib/booth'
$release = Join-Path $target 'release'

function Write-Note([string] $Text) { [Console]::Error.WriteLine("booth: $Text") }

# Runs a program, and ends the script if it fails. Only booth is to write on stdout.
function Invoke-Step([string] $Program, [string[]] $Words) {
    & $Program @Words | ForEach-Object { [Console]::Error.WriteLine($_) }
    if ($LASTEXITCODE) { Write-Note "$Program failed"; exit 1 }
}

# Windows has a python.exe that only opens its shop, so being on the path is not enough.
function Test-Program([string] $Program) {
    try { $null = & $Program --version; $LASTEXITCODE -eq 0 } catch { $false }
}

function Install-Missing([string] $Program, [string] $Package, [string] $Folder) {
    if ($Folder) { $env:PATH += [IO.Path]::PathSeparator + $Folder }
    if (Test-Program $Program) { return }
    if (-not (Test-Program winget)) { Write-Note "please install $Package, and put $Program on your PATH"; exit 1 }
    Write-Note "installing $Package"
    Invoke-Step winget 'install', '--exact', '--id', $Package
    $env:PATH = [Environment]::GetEnvironmentVariable('PATH', 'User') + ";$env:PATH"
}

$before = $env:PATH
Push-Location -LiteralPath $root
try {
    if (-not (Test-Program cargo)) {
        Write-Note "booth is built with Rust. Install it from https://rustup.rs, with Visual Studio's C++ tools"
        exit 1
    }
    # libopus and llama.cpp are built with CMake, and llama.cpp's bindings with libclang.
    Install-Missing cmake Kitware.CMake "$env:ProgramFiles\CMake\bin"
    Install-Missing clang LLVM.LLVM "$env:ProgramFiles\LLVM\bin"
    Install-Missing python Python.Python.3.13
    Invoke-Step python 'tools/packaging/wheels.py', 'libraries', $lib
    Invoke-Step cargo 'build', '--release', '--locked', '--package', 'booth', '--target-dir', $target
} finally {
    Pop-Location
    $env:PATH = $before
}

# Windows finds a program's libraries only in its own folder. A running booth holds those that are there already.
foreach ($file in Get-ChildItem -LiteralPath $lib -File | Where-Object Extension -In '.dll', '.onnx') {
    $copy = Get-Item -LiteralPath (Join-Path $release $file.Name) -ErrorAction Ignore
    if ($copy.LastWriteTimeUtc -ne $file.LastWriteTimeUtc) { Copy-Item -LiteralPath $file.FullName $release -Force }
}

$words = if ($args) { $args } else { 'serve' }
& (Join-Path $release 'booth.exe') @($words)
exit $LASTEXITCODE
