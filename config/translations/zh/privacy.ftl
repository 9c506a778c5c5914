### Model-translated from the English.

privacy_of_own_chat = 我们的对话和我的笔记会一直保存，直到你删除它们。
privacy_of_record = 我在这里收到的消息，连同作者的名字和 ID，会保存 { $days } 天，最多 { $messages } 条。最近的对话及其摘要会保留到对话重新开始。
privacy_of_notes = 我还会为本聊天做笔记，笔记会保留到被删除为止。
privacy_of_files = 图片、收到的文件和投票保存 { $days } 天。
privacy_read_by_no_room = 任何群或访客都查不到这些内容。
privacy_read_by_owner = 你和我的主人可以看到全部内容。
privacy_read_by_members = 能在这里和我聊天的人都可以向我查询这些内容，我的主人可以看到全部内容。
privacy_read_by_server = 如果这个服务器的所有人都能看这个频道，他们也可以在其他频道向我查询这里的消息。
privacy_of_models = 为了回答，我会把最近的消息、其中的文件和我查到的内容发送给：{ $providers }。我使用的工具（例如网页搜索）会收到我输入的内容。
privacy_of_speech = 语音的识别或合成由以下服务完成：{ $providers }。
privacy_of_search = 搜索时，用于比较的文字会发送给：{ $providers }。
privacy_forget = /forget 可以删除我们的对话。
privacy_forget_me = `/forget me` 会立即永久删除你在这里的消息、文件、投票和定时任务。

person_forgotten = 我已删除你在这里的消息、文件、投票和定时任务，以及我给你的回答和为你记下的笔记。以下内容我无法删除：聊天本身显示的内容、别人转述的或我告诉别人的内容、已从其他聊天读取的内容，以及服务商或备份中保存的内容。你用掉的 token 数量仍会保留。
person_not_forgotten = 我已删除你的消息，但没能删除你的全部文件：{ $why }。请告诉我的主人。
