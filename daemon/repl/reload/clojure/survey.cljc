(ns calva-bd.survey
  "Starts a reload: finds what has happened in the REPL since the last one."
  (:require [calva-bd.effects :as effects]
            [calva-bd.host :as host]
            [calva-bd.ledger :as ledger :refer [ledger]]
            [calva-bd.tables :as tables]
            [calva-bd.values :as values]))

(defn- defined-again? [[v [old-meta]]]
  (not (identical? old-meta (meta v))))

(defn- redefined?
  "A var that now holds the running program's state, or that was waiting for some, is left alone."
  [entry [v [old-meta old-value] :as seen]]
  (cond (and (= "function" (:kind entry)) (not (:line old-meta))) false ; A `def` in its body makes it.
        (defined-again? seen) (values/replaceable? @v)
        (identical? old-value @v) false
        ;; Extending a protocol gives it and its methods new values.
        (or (:protocol (meta v)) (host/protocol? @v)) false
        :else (and (some? old-value) (not (:once? entry)) (values/replaceable? old-value) (values/replaceable? @v))))

(defn- reloaded-by-user?
  "Whether the whole file has been loaded again, as by the editor or by `require` with :reload."
  [n]
  (let [seen (mapcat :seen (ledger/entries n))]
    (and (seq seen)
         (every? defined-again? seen)
         (every? (comp (ledger/own-file? n) :file meta key) seen))))

(defn- accept-reload!
  "Keeps the atoms, types and protocols that the user's load made. It may have been of another text, so whatever can
  be evaluated again without loss will be."
  [n]
  (let [table (host/table n)]
    (when-let [changed (seq (for [{:keys [faces]} (ledger/entries n)
                                  [sym face] faces
                                  :let [v (get-in table [:names sym])]
                                  :when (and (var? v) (not= face (ledger/face v)))]
                              sym))]
      (ledger/stamp! :stamps (map #(ledger/qualified n %) (cons ledger/all-names changed))))
    (doseq [[index {:keys [names effects] :as entry}] (map-indexed vector (ledger/entries n))
            :let [stateful? (and (seq (:defines entry))
                                 (or (#{:state :wiring :resource} (:holds entry)) (#{"type" "multi"} (:kind entry))))]]
      (ledger/update-entry!
       n index
       (fn [entry]
         (if (= "header" (:kind entry))
           (assoc entry :assumed true)
           (cond-> (-> (ledger/with-names entry n (tables/without table (tables/without table names)))
                       (assoc :effects (mapv #(assoc % :new (effects/current %)) effects))
                       (merge (ledger/moment)))
             (not stateful?) (update :stale #(or % :unknown)))))))))

(defn- mark-redefined! [n index names]
  (when (seq names)
    (let [{:keys [stale redefined]} (get (ledger/entries n) index)
          names (vec (distinct (concat redefined names)))]
      (when-not (and stale (= names redefined))
        (ledger/update-entry! n index assoc :stale (or stale :redefined) :redefined names)))))

(defn- check-vars! [n]
  (let [mapped (:names (host/table n))
        unmapped? (fn [v] (not (identical? v (get mapped (symbol (name (symbol v)))))))]
    (doseq [[index entry] (map-indexed vector (ledger/entries n))]
      (mark-redefined! n index (for [[v :as seen] (:seen entry) :when (or (redefined? entry seen) (unmapped? v))]
                                 (str (symbol v)))))))

(defn- check-registrations!
  "Of the forms that fill one slot, the last must still have its way."
  []
  (let [registrations (for [[n index entry] (ledger/all-entries)
                            [effect slot] (map vector (:effects entry) (:slots entry))
                            :when (effects/registration? effect)]
                        {:n n :index index :entry entry :effect effect :slot slot})]
    (doseq [same-slot (vals (group-by :slot registrations))
            :let [{:keys [n index entry effect slot]} (apply max-key (comp :turn :entry) same-slot)]
            :when (and (not (:stale entry))
                       (effects/in-use? effect)
                       (not-any? #(identical? (:new (:effect %)) (effects/current (:effect %))) same-slot))]
      (mark-redefined! n index [slot]))))

(defn- check-namespace! [lib {n :object}]
  (cond (not (identical? n (find-ns lib)))
        (swap! ledger #(-> % (update :namespaces dissoc lib) (update :retired dissoc lib)))

        (reloaded-by-user? n) (accept-reload! n)
        :else (check-vars! n)))

(defn- typed-in?
  "Whether a namespace is there only because someone made it, or its file has gone."
  [lib]
  (when-let [n (find-ns lib)]
    (and (some (comp :line meta) (vals (ns-interns n))) (not (host/has-file? n)))))

(defn survey
  "`own` names the project's namespaces, and `others` those that they require."
  [{:keys [known own others]}]
  (host/as-one-load
   (fn []
     (swap! ledger update :round inc)
     (effects/forget-places!)
     (ledger/note-arrivals!)
     (run! #(apply check-namespace! %) (:namespaces @ledger))
     (check-registrations!)
     (let [{:keys [namespaces arrivals]} @ledger
           loaded (host/libraries)]
       {:news (ledger/news known)
        :recorded (keys namespaces)
        :unrecorded (for [lib (map symbol own) :when (and (loaded lib) (find-ns lib) (not (namespaces lib)))]
                      {:name lib :absentAt (:time (get arrivals (find-ns lib)))})
        :loadedByTests (:loaded-by-tests @ledger)
        :fileless (filter typed-in? (map symbol others))
        :linksDirectly (host/links-directly?)}))))
