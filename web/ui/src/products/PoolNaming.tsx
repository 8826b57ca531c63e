import { Input } from 'antd'

/** The inputs `name` and `description` of a form that makes a pool. */
export function PoolNaming({ labels, description }: { labels: { name: string; description: string }; description?: string }) {
  return (
    <>
      <label className="field">
        {labels.name}
        <Input name="name" required pattern=".*[^\s.].*" maxLength={64} autoComplete="off" />
      </label>
      <label className="field">
        {labels.description}
        <Input.TextArea name="description" rows={2} maxLength={2000} defaultValue={description} />
      </label>
    </>
  )
}
