<template>
  <form class="drawer" @submit.prevent="$emit('apply', typed)" @keydown.esc="$emit('close')">
    <div class="drawer-fields">
      <fieldset v-for="group in groups" :key="group">
        <legend>{{ group }}</legend>
        <label v-for="field in fields.filter((field) => field.group === group)" :key="field.name">
          <span>{{ field.name }}</span>
          <select v-if="field.choices" v-model="typed[field.name]" :name="field.name" :class="{ unset: !typed[field.name] }">
            <option value="">{{ field.typed || !field.inForce ? "(default)" : `(${field.inForce})` }}</option>
            <option v-for="choice in field.choices" :key="choice">{{ choice }}</option>
          </select>
          <input v-else v-model="typed[field.name]" :name="field.name" :placeholder="field.typed || !field.inForce ? '' : `(${field.inForce})`" />
          <small>{{ field.help }}</small>
        </label>
      </fieldset>
    </div>
    <p v-if="error" class="message failed" role="alert">{{ error }}</p>
    <div class="toolbar">
      <button type="submit" class="main">Apply and restart</button>
      <button type="button" @click="Object.keys(typed).forEach((name) => (typed[name] = ''))">Clear</button>
      <span class="grow"></span>
      <button type="button" @click="$emit('close')">Close</button>
    </div>
  </form>
</template>

<script>
module.exports = {
  props: ["fields", "error"],
  data() {
    return { typed: Object.fromEntries(this.fields.map((field) => [field.name, field.typed])) };
  },
  computed: {
    groups: () => ["run", "world", "learning"],
  },
};
</script>
