foreach name : ['fit', 'arrays']
    executable(name, name + '.c', dependencies: sbm_dep)
    install_data(name + '.c', install_dir: manual_dir / 'examples')
endforeach
