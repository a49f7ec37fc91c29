# A Podfile names this pod by :git or :path, for the Debug configuration. See Faultline.podspec.
repository = ENV.fetch('FAULTLINE_REPOSITORY', "file://#{Dir.pwd}")

Pod::Spec.new do |spec|
  spec.name = 'FaultlineReload'
  spec.version = '0.1.0'
  spec.summary = 'Loads each saved source file into a running debug build.'
  spec.authors = 'The Faultline authors'
  spec.license = { type: 'MIT', file: 'LICENSE' }
  spec.homepage = repository
  spec.source = { git: repository, tag: spec.version.to_s }

  spec.platforms = { ios: '13.0', osx: '11.0' }
  spec.swift_versions = ['5.9']
  spec.frameworks = ['Foundation']

  # It works without the Faultline pod, so it has a copy of what it uses of that.
  c_files = ['{sdk/{reload,objc,crash/images},src/base}/**/*.c', 'src/wire/reload_*.c',
             'sdk/crash/{own_thread,stack/registers}*.c']
  spec.source_files = [*c_files, 'include/faultline/reload.h', 'sdk/swift/Reload/*.swift']
  spec.exclude_files = ['{sdk,src}/**/*_linux*.c']
  spec.public_header_files = ['include/faultline/reload.h']
  spec.preserve_paths = ['{include,sdk,src}/**/*.h']

  spec.pod_target_xcconfig = {
    'DEFINES_MODULE' => 'YES',
    'GCC_C_LANGUAGE_STANDARD' => 'c17',
    'GCC_PREPROCESSOR_DEFINITIONS' => "$(inherited) FL_VERSION=\\\"#{spec.version}\\\"",
    'GCC_SYMBOLS_PRIVATE_EXTERN' => 'YES',
    'HEADER_SEARCH_PATHS' =>
      %w[include sdk src].map { |folder| "\"$(PODS_TARGET_SRCROOT)/#{folder}\"" }.join(' '),
    'OTHER_CFLAGS[config=Release]' => '$(inherited) -DFL_AGENT_IS_LEFT_OUT',
    'USE_HEADERMAP' => 'NO'
  }
end
