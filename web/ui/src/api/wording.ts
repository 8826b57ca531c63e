import type { Language } from '../kit/language'
import { chinese } from './chinese'
import type { Schemas } from './client'

const places: Record<string, string> = { rule: '规则', require: '硬性要求', sort: '排序', columns: '列', dimensions: '维度' }
const roles: Record<string, string> = {
  merchant: '商家',
  viewer: '查看者',
  operator: '运营',
  approver: '审批人',
  admin: '管理员',
}
const kinds: Record<number, string> = {
  400: '请求有误',
  401: '需要登录',
  403: '没有权限',
  404: '未找到',
  409: '与当前状态冲突',
  410: '内容已过期',
  412: '内容已被他人修改',
  413: '内容过大',
  429: '请求过于频繁',
  503: '服务暂时不可用',
}

function inChinese({ code, params = {}, parts = {} }: Schemas['Reason']): string {
  const text = chinese[code].replace(/\{(\w+)\}/g, (_, name: string) => {
    const [part, value = ''] = [parts[name], params[name]]
    return part ? inChinese(part) : name === 'role' || name === 'needed' ? (roles[value] ?? value) : value
  })
  return params.nearest ? `${text}。是否想输入“${params.nearest}”？` : text
}

/** What the server said, in the user's language. A rare message has no code, and stays English after a word on its kind. */
export function worded({ status, detail, reason }: Pick<Schemas['Problem'], 'status' | 'detail' | 'reason'>, language: Language) {
  if (language === 'en') return detail
  // A server that was upgraded under an open page may have codes that the page lacks.
  if (!reason || !(reason.code in chinese)) return `${kinds[status] ?? '操作失败'}：${detail}`
  return (reason.place ? `${places[reason.place] ?? reason.place}：` : '') + inChinese(reason)
}
