import { messages } from './language'

export const useKitMessages = messages(
  {
    loading: 'Loading',
    retry: 'Try again',
    failed: 'That did not work',
    unreachable: 'The server cannot be reached',
    forbidden: 'You do not have access to this',
    notFound: 'This could not be found',
  },
  {
    loading: '加载中',
    retry: '重试',
    failed: '操作未能完成',
    unreachable: '无法连接服务器',
    forbidden: '你没有访问权限',
    notFound: '未找到该内容',
  },
)
