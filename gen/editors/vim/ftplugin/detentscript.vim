" Scripts are edited as specs are.

runtime! ftplugin/detent.vim
