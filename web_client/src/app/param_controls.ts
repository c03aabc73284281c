import { Coalescer } from '../client/coalescer.ts';
import type { Room } from '../client/room.ts';
import type { ForkRoomPrompt } from '../features/access/fork_room_prompt.ts';
import type { ChoiceSchema, NumberSchema, ParamSchema, Params, Value } from '../protocol/types.ts';
import type { Scene } from '../scene_api/scene.ts';
import { getElement } from '../ui/dom.ts';
import { createChoiceField, createNumberField, createSwitchField, type Field } from '../ui/fields.ts';

/** A field for each parameter of the room's schema. */
export class ParamControls {
  private readonly changes: Coalescer<Params>;
  private fields = new Map<string, Field>();
  private scene?: Scene;
  private builtKey = '';
  private readonly room: Room;
  private readonly forkPrompt: ForkRoomPrompt;

  constructor(room: Room, forkPrompt: ForkRoomPrompt) {
    this.room = room;
    this.forkPrompt = forkPrompt;
    this.changes = new Coalescer(
      (params) => room.setParams(params),
      () => this.update(),
    );
    room.descriptionChanged.listen(() => this.update());
    forkPrompt.changed.listen(() => this.update());
  }

  setScene(scene: Scene): void {
    this.scene = scene;
    this.builtKey = '';
    this.update();
  }

  getLabel(name: string): string {
    return this.scene?.params[name]?.label ?? this.room.description?.schema[name]?.label ?? name;
  }

  private update(): void {
    if (!this.room.description || !this.scene) return;
    const { schema, params } = this.room.description;
    if (JSON.stringify(schema) !== this.builtKey) this.build(schema);
    // Requested values stay displayed until the server replies.
    const shown = { ...params, ...this.changes.unconfirmed, ...this.forkPrompt.pendingParams };
    for (const [name, field] of this.fields) field.show(shown[name] ?? params[name]);
  }

  private build(schema: Record<string, ParamSchema>): void {
    this.builtKey = JSON.stringify(schema);
    const entries = Object.entries(schema).sort(([, a], [, b]) => a.order - b.order);
    this.fields = new Map(entries.map(([name, entry]) => [name, this.createField(name, entry)]));
    getElement('params').replaceChildren(...[...this.fields.values()].map((field) => field.element));
  }

  private createField(name: string, schema: ParamSchema): Field {
    const { scene } = this;
    const spec = { ...scene?.params[name], name, label: this.getLabel(name), presets: scene?.presets?.[name] };
    const change = (value: Value) => {
      if (this.room.canControl) this.changes.push({ [name]: value });
      else this.forkPrompt.open({ [name]: value });
      this.update();
    };
    if (schema.type === 'boolean') return createSwitchField(spec, change);
    return schema.type === 'choice'
      ? createChoiceField(spec, schema as ChoiceSchema, change)
      : createNumberField(spec, schema as NumberSchema, change);
  }
}
