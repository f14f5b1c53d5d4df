# Every build compiles the targets, so that they keep up with the code. run.sh links them.
targets = {'reader': ['reader.c'], 'manifest': ['manifest.c'], 'codec': ['codec.c']}
foreach format : ['graphml', 'gexf', 'gml', 'pajek', 'matrix']
    targets += {format: ['reader.c', '-DFUZZED_FORMAT=SBM_FORMAT_' + format.to_upper()]}
endforeach
foreach name, target : targets
    settings = {'dependencies': sbm_internal_dep, 'c_args': target.get(1, [])}
    if '-fsanitize=fuzzer-no-link' in get_option('c_args')
        executable('fuzz-' + name, target[0], kwargs: settings, link_args: '-fsanitize=fuzzer')
    else
        static_library('fuzz-' + name, target[0], kwargs: settings)
    endif
endforeach
