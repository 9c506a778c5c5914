### Model-translated from the English.

could_not_read = Não consegui ler { $what }: { $why }.
could_not_attach = Não consegui anexar { $what }: { $why }.
cannot_see = Meu modelo não vê imagens, ou recusou esta.
canvas_full = O canvas já tem suas { $pages } páginas, então não posso desenhar mais. Remova algumas na página Canvas do console.
not_delivered = Não consegui enviar { $what }: { $why }.

could_not_read_that = Não consegui ler isso: { $why }.

unread_too_large = passa do limite de { $megabytes } MB
unread_not_downloaded = o download falhou
unread_unknown_kind = não é um tipo de arquivo que eu saiba ler
unread_video = não consigo assistir a vídeos
unread_no_transcriber = não tenho nada configurado para entender fala
unread_not_transcribed = não consegui distinguir nenhuma palavra
unread_damaged = está danificado
unread_too_many_pixels = tem pixels demais
unread_too_large_unpacked = fica grande demais depois de descompactado
unread_locked = está protegido por senha
unread_no_text = não contém texto, e pode ser uma digitalização
unread_unextractable = não foi possível extrair o texto
unread_too_slow = a leitura demorou demais
unread_unavailable = não foi possível abrir
