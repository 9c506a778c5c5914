### Model-translated from the English.

claimed = Agora você é meu dono. Para me usar em um grupo, adicione-me e envie /allow lá.
pairing_code = Só converso com quem meu dono autorizou. Seu código de pareamento é `{ $code }`, válido por uma hora, e seu id é `{ $person }`.
claim_hint = {" "}Se este bot é seu, envie o código de posse que ele mostrou ao iniciar.
paired = Acesso liberado. O que você gostaria de dizer?
grant_usage = Em um grupo, /allow autoriza todos de lá e `/allow server` o servidor inteiro. `/allow ID` autoriza uma pessoa ou um chat pelo id. /deny aceita as mesmas formas, ou pode ser enviado em resposta a alguém.
room_allowed = Agora todos aqui podem falar comigo.
room_denied = Agora ninguém aqui pode falar comigo.
server_allowed = Agora todos neste servidor podem falar comigo.
server_denied = Agora ninguém neste servidor pode falar comigo.
id_allowed = { $who } tem acesso.
id_allowed_in_groups = { $who } tem acesso. Os chats diretos continuam seguindo o dmPolicy da configuração.
id_denied = { $who } não tem mais acesso. `/allow { $id }` desfaz isso.
off_in_config = A configuração me mantém fora daqui com `{ $setting }`.
owner_stays = Esse é o seu próprio id, e um dono sempre tem acesso.
only_in_private = Envie isso no nosso chat direto.

yes_button = Permitir
no_button = Negar
no_such_code = Esse código não existe ou expirou.
too_many_requests = Há muitas pessoas ou grupos esperando acesso, então parei de perguntar sobre outros. /approve mostra a lista.
ask_about_person = { $who } quer falar comigo. Devo autorizar?
ask_about_room = Estou em silêncio em { $room }. Todos lá podem me usar?
ask_about_edit = Os grupos podem ler este arquivo. Faço { $change }?
ask_about_tasks = Ajo por conta própria com base neste arquivo, e acabei de ler texto de desconhecidos. Faço { $change }?
lapsed = O pedido ({ $what }) perdeu a validade, porque alterei meus arquivos depois de perguntar. Nada foi executado.
answered_before = Isso já foi resolvido antes, então nada mudou agora. { $outcome }
how_to_reverse = `/allow { $id }` e `/deny { $id }` continuam funcionando.
ask_about_relay = Outras pessoas vão saber disso. Envio { $what }?
message_for = a mensagem para { $chat }
how_to_answer = `/approve { $code }` ou `/approve { $code } deny`
change_to = a alteração em { $file }
allowed = Permitido: { $what }.
denied = Negado: { $what }.
could_not = Não consegui fazer { $what }: { $why }.
nothing_to_approve = Nada está esperando sua aprovação.
how_to_approve = Responda com `/approve CÓDIGO` ou `/approve CÓDIGO deny`:
