### Model-translated from the English.

purpose_start = Dizer olá
purpose_help = Listar os comandos
purpose_new = Começar uma conversa nova
purpose_stop = Interromper a resposta em andamento
purpose_catch_up = Resumir o que você perdeu
purpose_status = Mostrar o modelo, o contexto e os problemas
purpose_context = Mostrar para onde vai a janela do modelo
purpose_compact = Resumir a conversa para abrir espaço
purpose_model = Escolher o modelo
purpose_models = Listar os modelos
purpose_think = Definir o quanto o modelo pensa
purpose_reasoning = Mostrar o raciocínio do modelo
purpose_verbose = Mostrar as chamadas de ferramentas
purpose_usage = Mostrar o consumo, ou incluí-lo em cada resposta
purpose_queue = Definir o que uma mensagem faz com um turno em andamento
purpose_activation = Responder só quando chamado, participar às vezes ou sempre
purpose_rules = Ver ou definir as regras que sigo aqui
purpose_welcome = Dar as boas-vindas a quem entra
purpose_skill = Usar uma habilidade
purpose_subagents = Listar, interromper ou orientar subagentes
purpose_why = Dizer o que aconteceu com as últimas mensagens
purpose_whoami = Mostrar seu id e o deste chat
purpose_privacy = Dizer o que é guardado deste chat e quem o recebe
purpose_forget = Apagar o histórico e a memória deste chat
purpose_allow = Autorizar este chat, seu servidor ou uma pessoa
purpose_deny = Bloquear este chat, seu servidor ou uma pessoa
purpose_elevated = Deixar o próximo comando sair do ambiente isolado, se você aprovar
purpose_marks = Listar ou desmarcar o que foi escrito após texto externo
purpose_approve = Responder ou listar os pedidos que esperam por você

menu_choice = Qual
menu_text = O que vem depois do comando
menu_ask = Perguntar na frente deste chat
menu_question = O que você quer saber
menu_ask_about = Perguntar sobre isto
