# Runs a copy of scripts/run.ps1 on Linux, with tools that only write the files that the real ones would.
$ErrorActionPreference = 'Stop'
$checkout = New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) "解压 测试 $PID")
try {
    $null = 'scripts', 'bin' | ForEach-Object { New-Item -ItemType Directory "$checkout/$_" }
    Copy-Item "$PSScriptRoot/../../scripts/run.ps1" "$checkout/scripts"
    $programs = @{
        cmake = ''; clang = ''
        python = 'mkdir -p "$3" && touch "$3/onnxruntime.dll"'
        cargo = 'echo chatter && mkdir -p target/release && cp bin/booth target/release/booth.exe'
        booth = 'ls "${0%/*}/onnxruntime.dll" >/dev/null && printf "<%s>" "$@" "$PWD"; exit 3'
    }
    foreach ($name in $programs.Keys) {
        Set-Content "$checkout/bin/$name" '#!/bin/sh', '[ "$1" != --version ] || exit 0', $programs[$name]
        chmod +x "$checkout/bin/$name"
    }
    $env:PATH = "$checkout/bin:$env:PATH"
    foreach ($case in @{ given = @(); passed = '<serve>' }, @{ given = 'interpret', '会 议.mp4', '-o'; passed = '<interpret><会 议.mp4><-o>' }) {
        $given = $case.given
        $said = & "$checkout/scripts/run.ps1" @given
        if ($said -ne "$($case.passed)<$PWD>" -or $LASTEXITCODE -ne 3) { throw "it said $said, with status $LASTEXITCODE" }
    }
} finally {
    Remove-Item -Recurse -LiteralPath $checkout
}
exit 0
