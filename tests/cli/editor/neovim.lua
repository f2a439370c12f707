-- Edits the open variant with Neovim's own client, saves, and prints what it saw. For Neovim 0.7 and later.
local PATIENCE = 60000
local seen, buffer = {}, vim.api.nvim_get_current_buf()

local function await(what, holds)
  assert(vim.wait(PATIENCE, holds, 10), "no " .. what)
end

local function session()
  local config = {
    name = "gdl",
    cmd = vim.json.decode(vim.env.GDL_COMMAND),
    root_dir = vim.fn.getcwd(),
    on_exit = function(status) seen.status = status end,
  }
  local id = (vim.lsp.start or vim.lsp.start_client)(config)
  vim.lsp.buf_attach_client(buffer, id)
  local client = vim.lsp.get_client_by_id(id)
  await("server", function() return client.initialized end)

  local function ask(method, at, more)
    vim.fn.cursor(1, 1)
    assert(vim.fn.search(at) > 0, at)
    local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, client.offset_encoding), more or {})
    local answer = vim.lsp.buf_request_sync(buffer, "textDocument/" .. method, params, PATIENCE)[id]
    return assert(answer.result, vim.inspect(answer))
  end
  local function apply(edit) vim.lsp.util.apply_workspace_edit(edit, client.offset_encoding) end

  vim.api.nvim_buf_set_lines(buffer, -1, -1, true, { [[  say    "🎲 é {buyer's glod}"]] })
  await("error", function() return #vim.diagnostic.get(buffer) > 0 end)
  seen.problem = vim.diagnostic.get(buffer)[1].message
  seen.offered = vim.tbl_map(function(item) return item.label end, ask("completion", "glod").items)
  local range = { start = { line = 5, character = 0 }, ["end"] = { line = 5, character = 1 } }
  apply(ask("codeAction", "glod", { range = range, context = { diagnostics = {} } })[1].edit)
  await("mending", function() return #vim.diagnostic.get(buffer) == 0 end)
  seen.hover = ask("hover", [[{\zsbuyer]]).contents.value
  seen.definition = ask("definition", "gold}").uri
  seen.outline = vim.tbl_map(function(symbol) return symbol.name end, ask("documentSymbol", "say"))
  apply(ask("rename", "gold}", { newName = "coins" }))
  local edits = ask("formatting", "say", { options = { tabSize = 8, insertSpaces = false } })
  vim.lsp.util.apply_text_edits(edits, buffer, client.offset_encoding)
  vim.cmd("silent wall")
  if vim.fn.has("nvim-0.11") == 1 then client:stop() else client.stop() end
  await("exit", function() return seen.status end)
end

local is_done, problem = pcall(session)
if not is_done then
  io.stderr:write(tostring(problem))
  vim.cmd("cquit")
end
io.stdout:write(vim.json.encode(seen))
vim.cmd("qall!")
